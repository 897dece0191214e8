import { messageOf } from '../messageOf.js';
import type { Failure, Outcome, StopReason } from './schema.js';

/** How a run ended. */
export interface Ending {
  readonly outcome: Outcome;
  readonly error?: Failure;
}

export const completed: Ending = { outcome: 'completed' };
export const aborted: Ending = { outcome: 'aborted' };
export const truncated: Ending = { outcome: 'truncated' };

/** Stands in for `truncated` in the dialects that have no word for it. */
const truncatedMessage = 'The stream ended before the run did.';

/** The ending that a dialect's error message stands for. */
export function failed(message: string | undefined, code?: string): Ending {
  if (message === truncatedMessage) return truncated;
  return { outcome: 'error', error: message === undefined ? undefined : { message, code } };
}

/** The error message to write for an ending that is `error` or `truncated`. */
export function failureMessage(ending: Ending): string {
  return ending.outcome === 'truncated' ? truncatedMessage : (ending.error?.message ?? 'The run failed.');
}

export function failedWith(error: unknown): Ending {
  return { outcome: 'error', error: { message: messageOf(error) } };
}

/** Whether a response was broken off, rather than ended by the model. */
export function isInterruption(stop: StopReason | undefined): stop is Exclude<Outcome, 'completed'> {
  return stop === 'error' || stop === 'aborted' || stop === 'truncated';
}

/** Whether the parts still open at this stop are unfinished. */
export function cutsParts(stop: StopReason | undefined): boolean {
  return stop === 'length' || isInterruption(stop);
}
