import type { MonoTypeOperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import { checkAmounts } from './support/checkAmounts.js';
import { stateful } from './support/stateful.js';

/**
 * Leaves out the runs of sub-agents deeper than `keepDepth`: by default, all of them. The call that started one, and
 * its result, belong to the parent and stay.
 *
 * @example
 * events.pipe(dropSubagents());
 * // in:  -tool.call-child:run.start-child:x-child:run.end-tool.result-|
 * // out: -tool.call---------------------------------------tool.result-|
 */
export function dropSubagents({ keepDepth = 0 }: { keepDepth?: number } = {}): MonoTypeOperatorFunction<RunEvent> {
  checkAmounts('dropSubagents', { keepDepth });
  return stateful((emit) => new Follower((run) => (run && run.depth > keepDepth ? () => {} : emit)));
}
