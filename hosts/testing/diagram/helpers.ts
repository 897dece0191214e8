import type { Observable, SchedulerLike, Subject } from 'rxjs';
import type { Dialect, WritableDialect } from '../../../lib/codec/dialect.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import type { Move } from '../script/moves.js';
import type { Values } from './expected.js';
import type { SubscriptionLog } from './subscriptions.js';

interface Logged {
  /** Give this to `expectSubscriptions`. */
  readonly subscriptions: readonly SubscriptionLog[];
}

/** What an Observable must do. One of these has to be called, or the test fails. */
export interface Expectation {
  /** Each event equals its value. `error` is what `#` stands for. */
  toBe(diagram: string, values?: Values, error?: unknown): void;
  /** Each event has the fields of its value, as if every value were in `like()`. */
  toMatch(diagram: string, values?: Values, error?: unknown): void;
  /** It does just what another Observable does. */
  toEqual(other: Observable<unknown>): void;
}

/** What a marble test is written with. A frame is a millisecond. */
export interface MarbleHelpers {
  /** A source that starts its diagram for each subscriber. */
  cold<Value = string>(diagram: string, values?: Values<Value>, error?: unknown): Observable<Value> & Logged;
  /** A source that runs whether or not anyone listens. `^` is frame 0. */
  hot<Value = string>(diagram: string, values?: Values<Value>, error?: unknown): Subject<Value> & Logged;
  /** A cold source of valid run events, from a diagram of moves. `|` completes the run that is open. */
  play(diagram: string, moves?: Values<Move>, error?: unknown): Observable<RunEvent> & Logged;
  /** The same, written in a dialect. */
  play<Event, Options>(
    dialect: WritableDialect<Event, Options>,
    diagram: string,
    moves?: Values<Move>,
    error?: unknown,
  ): Observable<Event> & Logged;
  /** Compares every event. `subscription` says when to subscribe and unsubscribe, as in `'--^---!'`. */
  expectObservable(source: Observable<unknown>, subscription?: string): Expectation;
  /**
   * Requires a valid stream, of run events or of a `dialect`, and compares its content. Starts and ends are passed over,
   * unless the diagram names them or they mark a failure.
   */
  expectRun(source: Observable<unknown>, options?: { dialect?: Dialect; subscription?: string }): Expectation;
  expectSubscriptions(logs: readonly SubscriptionLog[]): { toBe(diagrams: string | readonly string[]): void };
  /** Runs virtual time to its end now, and checks the expectations so far. */
  flush(): void;
  /** Flushes, and draws the test's sources and what was observed as SVG, with `title` between them. */
  picture(title: string): string;
  /** The frame of the `|` in a diagram, for use as a duration. */
  time(diagram: string): number;
  /** Says when animation frames are painted, as in RxJS. */
  animate(diagram: string): void;
  /** The virtual clock, which `Date.now()` also reads. */
  now(): number;
  /** Gives `id-1`, `id-2`…, counting for each prefix. */
  id(prefix?: string): string;
  readonly scheduler: SchedulerLike;
}
