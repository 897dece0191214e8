import type { MonoTypeOperatorFunction } from 'rxjs';
import { Follower } from '../../lib/events/follower.js';
import type { RunEvent } from '../../lib/events/schema.js';
import { stateful } from './stateful.js';

/** Supplies what is missing from run events, and ends the runs that the source leaves open. */
export function wellFormed(): MonoTypeOperatorFunction<RunEvent> {
  return stateful((emit) => new Follower(() => emit));
}
