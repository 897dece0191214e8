import { isJsonObject, type Json } from '../../kit.js';

/** The only sign of a cancellation: an `error` with exactly this message. */
export const abortedMessage = 'aborted';

/** Run events that inbrowser has no kind for travel as custom events named `agent-rx.<type>`. */
export const carriedPrefix = 'agent-rx.';
export const carriedTypes = ['notice', 'plan', 'source', 'file', 'state'] as const;

/** The custom event that marks the step it falls in as a failed attempt, which is tried again. */
export const abandonedMark = `${carriedPrefix}abandoned`;

/** Whether a custom event says that its step is not the last, although it calls no tool. */
export function promisesAnotherStep({ name, data }: { name: string; data?: Json }): boolean {
  return name === abandonedMark || (name === 'reflexion_critique' && isJsonObject(data) && data.verdict === 'retry');
}

/** The ReAct loop ends well after this custom event, with no `turn_complete` for the step. */
export const completesWithWarning = 'react_loop_model_warning';
