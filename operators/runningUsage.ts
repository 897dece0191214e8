import type { OperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import { addSpending, type Spending } from '../lib/events/spending.js';
import { stateful } from './support/stateful.js';

/**
 * Emits the tokens and cost so far, over all runs, each time that usage is reported. It counts the top-level agent's;
 * `subagents: true` rolls up theirs too. Unknown is never shown as zero: with no report there is no emission, a figure
 * that was never given is absent, and `unpriced` counts the tokens that `costUsd` leaves out.
 *
 * @example
 * events.pipe(runningUsage({ subagents: true }));
 * // in:  -usage:10-child:usage:5-usage:1-|
 * // out: -10-------15------------16------|
 */
export function runningUsage({
  subagents = false,
}: {
  subagents?: boolean;
} = {}): OperatorFunction<RunEvent, Spending> {
  return stateful((emit) => {
    let total: Spending | undefined;
    return new Follower((run) => (event) => {
      if (event.type !== 'usage' || (run?.start.parent && !subagents)) return;
      total = addSpending(total, event.usage);
      emit(total);
    });
  });
}
