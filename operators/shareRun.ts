import {
  asyncScheduler,
  type MonoTypeOperatorFunction,
  Observable,
  Subject,
  type Subscription,
  takeUntil,
  timer,
} from 'rxjs';
import type { Stage } from '../lib/codec/stage.js';
import { aborted } from '../lib/events/ending.js';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import { type Limits, resolveLimits } from '../lib/limits.js';
import { Broadcast } from './support/broadcast.js';
import { checkAmounts } from './support/checkAmounts.js';
import { stateful } from './support/stateful.js';
import type { TimeOptions } from './support/timed.js';

interface ShareOptions extends TimeOptions {
  /** How long the run goes on with nobody watching. The default is 30,000; with `Infinity` it always finishes. */
  readonly graceMs?: number;
  /** `held` bounds the events that are kept for latecomers, after merging. */
  readonly limits?: Partial<Limits>;
}

/**
 * Lets any number of viewers watch one run. The first starts it, and none ever starts it again. A latecomer gets the
 * run so far at once, with each part's deltas merged into one, and then the live events: all end with the same
 * transcript. When nobody has watched for `graceMs`, the source is released and the run ends as `aborted`.
 *
 * @example
 * const shared = events.pipe(shareRun());
 * // first: -run.start-text.start-a-b-c-------------------------d-|
 * // late:                             (run.start text.start abc)-d-|
 */
export function shareRun(options: ShareOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const { graceMs = 30_000, scheduler = asyncScheduler } = options;
  checkAmounts('shareRun', { graceMs });
  const limits = resolveLimits(options.limits);

  return (source) => {
    const broadcast = new Broadcast(limits);
    const follower = new Follower(() => broadcast.sink());
    const stage: Stage<RunEvent> = {
      push(event) {
        follower.push(event);
        broadcast.checkSize();
      },
      complete() {
        follower.complete();
        broadcast.complete();
      },
      fail(error) {
        follower.fail(error);
        broadcast.fail(error);
      },
    };
    const released = new Subject<void>();
    let started = false;
    let viewers = 0;
    let grace: Subscription | undefined;

    const release = () => {
      released.next();
      follower.close(aborted);
      broadcast.complete();
    };
    const leave = () => {
      if (--viewers > 0 || broadcast.ended || graceMs === Infinity) return;
      grace = timer(graceMs, scheduler).subscribe(release);
    };
    const stopWaiting = () => grace?.unsubscribe();

    return new Observable((subscriber) => {
      viewers++;
      stopWaiting();
      subscriber.add(leave);
      broadcast.view.subscribe(subscriber);
      if (started) return;
      started = true;
      // The broadcast has already told the viewers of a failure.
      source
        .pipe(
          stateful(() => stage),
          takeUntil(released),
        )
        .subscribe({ error: stopWaiting, complete: stopWaiting });
    });
  };
}
