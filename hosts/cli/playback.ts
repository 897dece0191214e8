import { isDelta, type RunEvent } from '../../lib/events/schema.js';
import { longestDelay } from '../../lib/longestDelay.js';

/** An event, and how long after the one before it it comes. */
export interface Cue {
  readonly event: RunEvent;
  readonly waitMs: number;
}

/** About the pace of a model, for deltas that have no time of their own. */
const deltaMs = 20;

/** Gives events their waits: from a recording's times, else from their own, else at a steady pace. */
export function cueing(speed: number, emit: (cue: Cue) => void): (event: RunEvent, time?: number) => void {
  let clock: number | undefined;
  return (event, time = event.at) => {
    const elapsed = time === undefined ? (isDelta(event.type) ? deltaMs : 0) : Math.max(0, time - (clock ?? time));
    clock = clock === undefined ? time : clock + elapsed;
    emit({ event, waitMs: elapsed / speed });
  };
}

/** Waits out cues. A timer fires late, so each wait is counted from when the last one should have ended. */
export class Pacer {
  private dueAt: number | undefined;

  /** Gives nothing when the cue is due already. */
  wait({ waitMs }: Cue): Promise<void> | undefined {
    this.dueAt = (this.dueAt ?? performance.now()) + waitMs;
    const left = waitMs > 0 ? this.dueAt - performance.now() : 0;
    return left < 1 ? undefined : new Promise((resolve) => setTimeout(resolve, Math.min(left, longestDelay)));
  }
}
