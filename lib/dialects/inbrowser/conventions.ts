import { isJsonObject, type Json } from '../../kit.js';
import type { StrategyEvent } from './schema.js';

/** The only sign of a cancellation: an `error` with exactly this message. */
export const abortedMessage = 'aborted';

/** The text of arguments that were not JSON, which the provider clients wrap as `{_raw}`. */
export function malformedText(args: Json): string | undefined {
  const raw = isJsonObject(args) && Object.keys(args).length === 1 ? args._raw : undefined;
  return typeof raw === 'string' ? raw : undefined;
}

/** Run events that inbrowser has no kind for travel as custom events named `agent-rx.<type>`. */
export const carriedPrefix = 'agent-rx.';
export const carriedTypes = ['notice', 'plan', 'source', 'file', 'state'] as const;

/** The custom event that marks the step it falls in as a failed attempt, which is tried again. */
export const abandonedMark = `${carriedPrefix}abandoned`;

/** The custom event that gives a critic's verdict on an answer. */
export const critiqueName = 'reflexion_critique';

/** The ReAct loop ends well after this custom event, with no `turn_complete` for the step. */
const completesWithWarning = 'react_loop_model_warning';

/** Whether a custom event says that its step is not the last, although it calls no tool. */
function promisesAnotherStep({ name, data }: { name: string; data?: Json }): boolean {
  return name === abandonedMark || (name === critiqueName && isJsonObject(data) && data.verdict === 'retry');
}

/** A strategy has no success event: its stream just ends, after a step that leaves nothing to do. */
export class StrategyProgress {
  /** Whether a stream that ended here would be a success. */
  atRest = false;
  private anotherStep = false;

  note(event: StrategyEvent): void {
    if (event.kind === 'custom') {
      this.anotherStep ||= promisesAnotherStep(event);
      this.atRest ||= event.name === completesWithWarning;
    } else if (event.kind === 'turn_complete' || event.kind === 'error') {
      this.atRest = event.kind === 'turn_complete' && !this.anotherStep;
      this.anotherStep = false;
    } else {
      this.atRest = false;
      this.anotherStep ||= event.kind === 'tool_call';
    }
  }
}
