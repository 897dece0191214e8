import {
  asyncScheduler,
  catchError,
  concat,
  defer,
  ignoreElements,
  type MonoTypeOperatorFunction,
  type Observable,
  throwError,
  timer,
} from 'rxjs';
import { Attempts } from '../lib/events/attempts.js';
import { type Ending, failedWith } from '../lib/events/ending.js';
import type { RunEvent } from '../lib/events/schema.js';
import { checkAmounts } from './support/checkAmounts.js';
import { stateful } from './support/stateful.js';
import type { TimeOptions } from './support/timed.js';
import { wellFormed } from './support/wellFormed.js';

interface RetryOptions extends TimeOptions {
  /** How many times to try again. The default is 2. */
  readonly count?: number;
  /** The wait before the second attempt, which doubles for each later one. The default is 1,000. */
  readonly delayMs?: number;
  /** Whether this failure of this attempt (from 1) is worth another. The default is any but an exceeded budget. */
  readonly when?: (ending: Ending, attempt: number) => boolean;
}

/** Thrown to leave an attempt, which unsubscribes from it. */
const again = Symbol('again');

/**
 * Subscribes again when the source's first run ends as `error` or `truncated`, or the source fails before it. The
 * attempts make one run: a failed one's last step is marked `abandoned`, a `notice` follows it, and its text and
 * tokens stay, apart from those of the next.
 *
 * It never retries once a tool may have started: after a whole `tool.call`, a provider-run tool or a sub-agent.
 * Nor does it once the run has gone on from a step with words in it, as those could no longer be marked.
 * The source must start the work afresh for each subscription, so wrap a `fetch` in `defer`.
 *
 * @example
 * events.pipe(retryRun({ delayMs: 3 }));
 * // first:  -run.start-The-(step.end run.end:error)
 * // second:                                           -run.start-Yes-run.end-|
 * // out:    -run.start-The-(step.end:abandoned notice)-----------Yes-run.end-|
 */
export function retryRun(options: RetryOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const {
    count = 2,
    delayMs = 1000,
    when = ({ error }) => error?.code !== 'budget',
    scheduler = asyncScheduler,
  } = options;
  checkAmounts('retryRun', { count, delayMs });

  return (source) =>
    defer(() => {
      const attempts = new Attempts();
      const retries = ({ outcome, error }: Ending) =>
        attempts.repeatable &&
        attempts.number <= count &&
        (outcome === 'error' || outcome === 'truncated') &&
        when({ outcome, error }, attempts.number);

      const attempt: Observable<RunEvent> = source.pipe(
        wellFormed(),
        stateful<RunEvent, RunEvent>((emit) => ({
          push(event) {
            if (attempts.isEnd(event) && retries(event)) throw again;
            attempts.push(event, emit);
          },
        })),
        catchError((error: unknown) => {
          if (error !== again && !retries(failedWith(error))) return throwError(() => error);
          const wait = timer(delayMs * 2 ** (attempts.number - 1), scheduler);
          return concat(attempts.abandon(), wait.pipe(ignoreElements()), attempt);
        }),
      );
      return attempt.pipe(wellFormed());
    });
}
