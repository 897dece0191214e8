import type { MonoTypeOperatorFunction } from 'rxjs';
import { HeldDelta, isDeltaEvent } from '../lib/events/heldDelta.js';
import type { RunEvent } from '../lib/events/schema.js';
import { beforeHalfPair } from '../lib/text/boundaries.js';
import { checkAmounts } from './support/checkAmounts.js';
import { type TimeOptions, timed } from './support/timed.js';

interface MergeOptions extends TimeOptions {
  /** The longest that text waits. The default is 50; `Infinity` merges by size alone. */
  readonly ms?: number;
  /** Text goes out as soon as this many UTF-16 units are waiting. The default is 4,096. */
  readonly length?: number;
}

/**
 * Joins adjacent deltas of one part or call, so that there are fewer to render or send. Any other event sends what is
 * waiting ahead of it, so nothing is reordered. Neither limit cuts between the halves of a surrogate pair.
 *
 * @example
 * events.pipe(mergeDeltas({ ms: 5 }));
 * // in:  -a-b-c----d-e-text.end------|
 * // out: ------abc-----(de text.end)-|
 */
export function mergeDeltas({
  ms = 50,
  length = 4096,
  ...time
}: MergeOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  checkAmounts('mergeDeltas', { ms, length });
  return timed(time, (emit, clock) => {
    /** When the text that is waiting must go. */
    let deadline: number | undefined;
    let alarmSet = false;
    const held = new HeldDelta((delta) => {
      deadline = undefined;
      emit(delta);
    });
    const releaseWhole = () => {
      deadline = undefined;
      held.release(beforeHalfPair(held.text));
    };
    const setAlarm = (delay: number) => {
      if (!alarmSet) clock.wakeIn(delay);
      alarmSet = true;
    };
    return {
      push(event) {
        if (!isDeltaEvent(event)) {
          held.release();
          return emit(event);
        }
        if (event.text === '') return;
        held.add(event);
        if (held.text.length >= length) return releaseWhole();
        if (ms === Infinity) return;
        deadline ??= clock.now() + ms;
        setAlarm(ms);
      },
      wake() {
        alarmSet = false;
        if (deadline === undefined) return;
        const left = deadline - clock.now();
        if (left > 0) setAlarm(left);
        else releaseWhole();
      },
      complete() {
        held.release();
        clock.finish();
      },
      fail: () => held.release(),
    };
  });
}
