import type { MonoTypeOperatorFunction } from 'rxjs';
import { type TimeOptions, timed } from './timed.js';

interface Waiting<Value> {
  readonly value: Value;
  readonly due: number;
  next?: Waiting<Value>;
}

/**
 * Holds each value until the time that `dueAt` gives it, keeping their order. Past `capacity`, the oldest goes early.
 * Completion waits for the last value; an error lets them all out at once, so that none is lost.
 */
export function paced<Value>(
  dueAt: (value: Value, now: number) => number,
  { capacity = Infinity, ...time }: TimeOptions & { capacity?: number },
): MonoTypeOperatorFunction<Value> {
  return timed(time, (emit, clock) => {
    let first: Waiting<Value> | undefined;
    let last: Waiting<Value> | undefined;
    let size = 0;
    let completed = false;

    const release = (now: number) => {
      while (first && (first.due <= now || size > capacity)) {
        const { value } = first;
        first = first.next;
        size--;
        emit(value);
      }
    };
    const advance = (now: number) => {
      release(now);
      if (first) clock.wakeIn(first.due - now);
      else if (completed) clock.finish();
    };
    return {
      push(value) {
        const now = clock.now();
        const waiting = { value, due: dueAt(value, now) };
        if (first && last) last.next = waiting;
        else first = waiting;
        last = waiting;
        // An alarm is already set for whatever was waiting before.
        if (++size === 1) advance(now);
        else release(now);
      },
      wake: () => advance(clock.now()),
      complete() {
        completed = true;
        if (!first) clock.finish();
      },
      fail: () => release(Infinity),
    };
  });
}
