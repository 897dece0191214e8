import type { Observable } from 'rxjs';
import type { RunHelpers, TestScheduler } from 'rxjs/testing';
import type { Dialect, WritableDialect } from '../../../lib/codec/dialect.js';
import { AssertionFailure } from '../failure.js';
import type { Move } from '../script/moves.js';
import { countingIds } from '../script/performance.js';
import { assertTimeline } from './compare.js';
import { type Expected, expectedOf, type Values } from './expected.js';
import type { Expectation, MarbleHelpers } from './helpers.js';
import { labelOf } from './labels.js';
import type { Line } from './layout.js';
import { diagramError, parseDiagram, parseSubscription, type Token } from './notation.js';
import { runTimeline } from './runTimeline.js';
import { playedMarbles, sourceTokens, valueMarbles } from './sources.js';
import { assertSubscriptions, parseSubscriptions } from './subscriptions.js';
import { drawSvg } from './svg.js';
import { followingInner, type Marble, record } from './timeline.js';
import type { Track } from './tracks.js';

type Played = [diagram: string, moves?: Values<Move>, error?: unknown];
type Source = Observable<unknown> & { readonly messages: Marble[]; readonly subscriptions: readonly unknown[] };

/** The state of one marble test: its sources, what it observes, and the checks that are still to run. */
export class MarbleTest {
  private readonly scheduler: TestScheduler;
  private readonly rx: RunHelpers;
  private readonly ids = countingIds();
  private readonly refs = new Map<string, unknown>();
  private readonly sources: { readonly source: Source; readonly tokens: readonly Token[]; readonly played: boolean }[] =
    [];
  private readonly outputs: Track[] = [];
  private readonly checks: (() => void)[] = [];
  /** For each expectation with no diagram yet, the failure, made where it was written so that its stack points there. */
  private readonly unstated = new Set<AssertionFailure>();
  private flushed = false;

  constructor(scheduler: TestScheduler, rx: RunHelpers) {
    this.scheduler = scheduler;
    this.rx = rx;
  }

  get helpers(): MarbleHelpers {
    const valued = (hot: boolean) => (diagram: string, values?: Values, error?: unknown) => {
      const tokens = sourceTokens(diagram, hot);
      return this.source(
        hot ? this.rx.hot('') : this.rx.cold(''),
        tokens,
        valueMarbles({ diagram, tokens, values, error }),
      );
    };
    const play = (...args: Played | [WritableDialect, ...Played]) => {
      const [dialect, diagram, values, error] = namesDialect(args) ? args : [undefined, ...args];
      const tokens = sourceTokens(diagram);
      return this.source(
        this.rx.cold(''),
        tokens,
        playedMarbles({ diagram, tokens, values, error }, dialect, this.ids),
        true,
      );
    };
    return {
      // A diagram is text, so only the caller knows the type of what it emits.
      ...({ cold: valued(false), hot: valued(true), play } as Pick<MarbleHelpers, 'cold' | 'hot' | 'play'>),
      expectObservable: (source, subscription) => this.expect(source, subscription, undefined),
      expectRun: (source, { dialect, subscription } = {}) => this.expect(source, subscription, { dialect }),
      expectSubscriptions: (logs) => {
        const state = this.promise('expectSubscriptions');
        return {
          toBe: (diagrams) => {
            const expected = parseSubscriptions(diagrams);
            state(() => assertSubscriptions(expected, logs));
          },
        };
      },
      flush: () => this.flush(),
      picture: (title) => this.picture(title),
      time: (diagram) => {
        const end = parseDiagram(diagram).find(({ kind }) => kind === '|');
        if (!end) throw diagramError(diagram, 'a duration needs a |');
        return end.frame;
      },
      animate: this.rx.animate,
      now: () => this.scheduler.now(),
      id: this.ids,
      scheduler: this.scheduler,
    };
  }

  finish(): void {
    for (const failure of this.unstated) throw failure;
    // A test that flushes is about to assert in its own way.
    if (!this.flushed && this.checks.length === 0) throw new AssertionFailure('The marble test expects nothing.');
    this.flush();
  }

  private flush(): void {
    this.flushed = true;
    this.rx.flush();
    for (const check of this.checks.splice(0)) check();
  }

  private picture(title: string): string {
    this.flush();
    const inputs = this.used().map(({ source, played }) => ({ marbles: source.messages, hidesFraming: played }));
    return drawSvg(title, inputs, this.outputs);
  }

  /** A `cold` that only stands for an expected inner Observable is never subscribed to, and is no source. */
  private used() {
    return this.sources.filter(({ source }) => source.subscriptions.length > 0);
  }

  private source(
    source: Source,
    tokens: readonly Token[],
    marbles: readonly Marble[],
    played = false,
  ): Observable<unknown> {
    for (const marble of marbles) source.messages.push(marble);
    this.sources.push({ source, tokens, played });
    return source;
  }

  /** Notes that an expectation has begun, and returns the function that states its check. */
  private promise(name: string): (check: () => void) => void {
    const unstated = new AssertionFailure(`${name}() is never checked: call .toBe() on it.`);
    this.unstated.add(unstated);
    return (check) => {
      this.unstated.delete(unstated);
      this.checks.push(check);
    };
  }

  private observe(source: Observable<unknown>, subscription: string | undefined): Marble[] {
    const { from = 0, to } = parseSubscription(subscription ?? '');
    const marbles: Marble[] = [];
    let stop = () => {};
    this.scheduler.schedule(() => {
      const now = () => this.scheduler.now();
      const recording = record(source.pipe(followingInner(now)), now, marbles);
      stop = () => recording.unsubscribe();
    }, from);
    if (to !== undefined) this.scheduler.schedule(() => stop(), to);
    return marbles;
  }

  private expect(
    source: Observable<unknown>,
    subscription: string | undefined,
    run: { dialect?: Dialect } | undefined,
  ): Expectation {
    const state = this.promise(run ? 'expectRun' : 'expectObservable');
    const read = (marbles: readonly Marble[]) => (run ? runTimeline(marbles, run.dialect) : marbles);
    const observed = this.observe(source, subscription);
    this.outputs.push({ marbles: observed, hidesFraming: run !== undefined });
    const check = (expected: () => readonly Expected[], partial: boolean) =>
      state(() => {
        const context = this.used().map(
          ({ tokens }): Line => ({ name: 'source', cells: tokens.map(({ frame, text }) => ({ frame, label: text })) }),
        );
        const how = { partial, refs: this.refs, skipsFraming: run !== undefined, timed: true, context };
        assertTimeline(expected(), read(observed), how);
      });
    const against = (partial: boolean) => (diagram: string, values?: Values, error?: unknown) => {
      const expected = expectedOf(diagram, parseDiagram(diagram), { values, error, moves: run !== undefined });
      check(() => expected, partial);
    };
    return {
      toBe: against(false),
      toMatch: against(true),
      toEqual: (other) => {
        const model = this.observe(other, subscription);
        check(() => read(model).map((marble) => ({ ...marble, label: labelOf(marble.notification) })), false);
      },
    };
  }
}

function namesDialect(args: Played | [WritableDialect, ...Played]): args is [WritableDialect, ...Played] {
  return typeof args[0] !== 'string';
}
