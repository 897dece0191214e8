import type { OperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import { extended } from '../lib/json.js';
import { stateful } from './support/stateful.js';

/**
 * Keeps every event, and gives it the `depth` of its run: 0 for the top-level agent and between runs, 1 for its
 * sub-agents, and so on. The events are still run events.
 *
 * @example
 * events.pipe(withDepth());
 * // in:  -A-----child:x---B-----|
 * // out: -(A 0)-(x 1)-----(B 0)-|
 */
export function withDepth(): OperatorFunction<RunEvent, RunEvent & { readonly depth: number }> {
  return stateful((emit) => new Follower((run) => (event) => emit(extended(event, { depth: run?.depth ?? 0 }))));
}
