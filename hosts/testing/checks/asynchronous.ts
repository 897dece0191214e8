import { from, type ObservableInput, takeUntil, tap, timer } from 'rxjs';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { assertTimeline } from '../diagram/compare.js';
import { expectedOf, type Values } from '../diagram/expected.js';
import { labelOf } from '../diagram/labels.js';
import { diagramError, parseGroup } from '../diagram/notation.js';
import { runTimeline } from '../diagram/runTimeline.js';
import { followingInner, type Marble, record } from '../diagram/timeline.js';
import { AssertionFailure } from '../failure.js';

export interface Waiting {
  /** How many real milliseconds the source has to end in. The default is 2,000. */
  readonly timeout?: number;
}

export interface EmitOptions extends Waiting {
  /** What `#` stands for. */
  readonly error?: unknown;
  /** Treats every value as if it were in `like()`. */
  readonly partial?: boolean;
}

export interface RunOptions extends EmitOptions {
  /** The dialect of the source. Without one, it gives run events. */
  readonly dialect?: Dialect;
}

/** Everything that a source does, all at frame 0. One that does not end in time is left, and fails the test. */
export function recordToEnd<Value>(
  source: ObservableInput<Value>,
  { timeout = 2000 }: Waiting = {},
): Promise<Marble<Value>[]> {
  return new Promise((resolve, reject) => {
    const marbles: Marble<Value>[] = [];
    const giveUp = () => {
      const last = marbles.slice(-8).map(({ notification }) => labelOf(notification));
      const seen = marbles.length > 0 ? `${marbles.length} events, ending with ${last.join(' ')}` : 'nothing';
      reject(new AssertionFailure(`The source had not ended after ${timeout} ms. It gave ${seen}.`));
    };
    const bounded = from(source).pipe(takeUntil(timer(timeout).pipe(tap(giveUp))));
    record(bounded, () => 0, marbles).add(() => resolve(marbles));
  });
}

/**
 * Waits for an Observable, async iterable, stream or promise to end, and compares its events in order, without timing.
 * The diagram is written like the inside of a group.
 *
 * @example
 * await assertEmits(session.submit('Hi'), 'turn_started "Hello" ... completed |');
 */
export function assertEmits(
  source: ObservableInput<unknown>,
  diagram: string,
  values?: Values,
  options: EmitOptions = {},
): Promise<void> {
  return assertSequence(source, { diagram, values, moves: false }, options);
}

/**
 * The same for the content of a run, as `expectRun` compares it: the stream must be valid, and its starts and ends are
 * passed over.
 *
 * @example
 * await assertRun(agent.run('Hi'), 'user:Hi call:read result:ok "Done" |');
 */
export function assertRun(
  source: ObservableInput<unknown>,
  diagram: string,
  values?: Values,
  options: RunOptions = {},
): Promise<void> {
  return assertSequence(source, { diagram, values, moves: true }, options);
}

async function assertSequence(
  source: ObservableInput<unknown>,
  { diagram, values, moves }: { diagram: string; values: Values | undefined; moves: boolean },
  { error, partial = false, dialect, timeout }: RunOptions,
): Promise<void> {
  const tokens = parseGroup(diagram);
  const last = tokens.at(-1)?.kind;
  if (last !== '|' && last !== '#')
    throw diagramError(diagram, 'it must end with | or #. Bound an endless source with take()');
  const expected = expectedOf(diagram, tokens, { values, error, moves });
  const marbles = await recordToEnd(from(source).pipe(followingInner(() => 0)), { timeout });
  const how = { partial, refs: new Map(), skipsFraming: moves, timed: false, context: [] };
  assertTimeline(expected, moves ? runTimeline(marbles, dialect) : marbles, how);
}
