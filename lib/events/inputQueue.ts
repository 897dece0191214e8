import { defaultLimits } from '../limits.js';
import type { RunEvent, RunEventOf } from './schema.js';

/** The inputs that came between runs and wait for one to take them. */
export class InputQueue {
  private readonly waiting = new Map<string, RunEventOf<'input'>>();

  /** Keeps the event if it is a queued input, and returns whether it was. */
  offer(event: RunEvent): boolean {
    if (event.type !== 'input' || event.run !== undefined || event.id === undefined) return false;
    this.waiting.set(event.id, event);
    // One that is cancelled in the queue is never taken, and must not pile up.
    const [oldest = event.id] = this.waiting.keys();
    if (this.waiting.size > defaultLimits.open) this.waiting.delete(oldest);
    return true;
  }

  take({ takes = [] }: RunEventOf<'run.start'>): RunEventOf<'input'>[] {
    const taken = takes.flatMap((id) => this.waiting.get(id) ?? []);
    for (const id of takes) this.waiting.delete(id);
    return taken;
  }
}
