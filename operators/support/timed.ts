import {
  asyncScheduler,
  defer,
  endWith,
  map,
  merge,
  type OperatorFunction,
  ReplaySubject,
  type SchedulerLike,
  Subject,
  switchMap,
  takeUntil,
  timer,
} from 'rxjs';
import type { Stage } from '../../lib/codec/stage.js';
import { longestDelay } from '../../lib/longestDelay.js';
import { stateful } from './stateful.js';

export interface TimeOptions {
  /** The clock and the timers. The default is real time, which is virtual inside a marble test. */
  readonly scheduler?: SchedulerLike;
}

interface Clock {
  now(): number;
  /** Calls the stage's `wake` after this long, in place of any earlier alarm. */
  wakeIn(ms: number): void;
  /** Completes the output and releases the source. */
  finish(): void;
}

interface TimedStage<In> extends Stage<In> {
  wake?(): void;
  complete(): void;
}

const alarm = Symbol('alarm');
const ended = Symbol('ended');

/** Like `stateful`, for a stage that needs an alarm or ends the stream itself. The output completes only when the stage calls `finish`. */
export function timed<In, Out>(
  { scheduler = asyncScheduler }: TimeOptions,
  create: (emit: (value: Out) => void, clock: Clock) => TimedStage<In>,
): OperatorFunction<In, Out> {
  return (source) =>
    defer(() => {
      // The stage may set its first alarm before anything listens.
      const delays = new ReplaySubject<number>(1);
      const finished = new Subject<void>();
      const clock: Clock = {
        now: () => scheduler.now(),
        // Waking early is harmless: a stage looks at the time.
        wakeIn: (ms) => delays.next(Math.min(ms, longestDelay)),
        finish: () => finished.next(),
      };
      const alarms = delays.pipe(
        switchMap((ms) => timer(ms, scheduler)),
        map((): typeof alarm => alarm),
      );
      return merge(alarms, source.pipe(endWith(ended))).pipe(
        stateful<In | typeof alarm | typeof ended, Out>((emit) => {
          const stage = create(emit, clock);
          return {
            push: (value) =>
              value === alarm ? stage.wake?.() : value === ended ? stage.complete() : stage.push(value),
            fail: (error) => stage.fail?.(error),
          };
        }),
        takeUntil(finished),
      );
    });
}
