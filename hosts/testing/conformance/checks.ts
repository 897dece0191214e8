import fc from 'fast-check';
import type { Dialect, WritableDialect } from '../../../lib/codec/dialect.js';
import type { Summary } from '../../../lib/events/summary.js';
import { assertValid } from '../checks/valid.js';
import { like } from '../diagram/patterns.js';
import { AssertionFailure, assertNone } from '../failure.js';
import { arbitraryConversation, arbitraryDamage, arbitraryRun } from '../generate/runs.js';
import { assertFaithful, assertSame, assertSound } from './faithful.js';
import {
  assertClosesWhenStopped,
  assertCutsFail,
  assertRepeatable,
  assertSurvivesDamage,
  assertTranslates,
  type ShowsEnding,
} from './reading.js';
import { decoded, encoded, summaryOf, translated } from './trips.js';

/** One whole, valid run as the dialect's real source gives it, and what it must be read as. */
export interface Sample {
  readonly events: readonly unknown[];
  readonly summary: { readonly [Field in Exclude<keyof Summary, 'tools'>]?: Summary[Field] } & {
    readonly tools?: readonly Partial<Summary['tools'][number]>[];
  };
}

export interface Check {
  readonly name: string;
  /** Throws if the dialect fails it. */
  readonly run: () => void;
}

export interface Subject {
  readonly showsEnding: ShowsEnding;
  readonly targets: readonly WritableDialect[];
  /** Runs a property on about this many cases. */
  holds<Args>(cases: number, property: fc.IProperty<Args>): void;
}

export function prefixed(prefix: string, checks: Record<string, () => void>): Check[] {
  return Object.entries(checks).map(([name, run]) => ({ name: `${prefix} ${name}`, run }));
}

export function sampleChecks(dialect: Dialect, { events, summary }: Sample, { targets, showsEnding, holds }: Subject) {
  const intoEach = (check: (target: WritableDialect) => void) => () => targets.forEach(check);
  return {
    'is valid, and gives its summary from well-formed events': () => {
      if (events.length === 0) throw new AssertionFailure('The sample has no events.');
      assertValid(events, dialect);
      assertSound(decoded(dialect, events).events);
      assertSame('The summary differs', like(summary), summaryOf(dialect, events));
    },
    'is read the same each time, and left unchanged': () => assertRepeatable(events, dialect),
    'is closed wherever it is cut or fails': () => assertClosesWhenStopped(events, dialect),
    'translates with content exactly once': intoEach((target) => assertTranslates(events, dialect, target)),
    'never shows a cut as a success': intoEach((target) => assertCutsFail(events, dialect, target, showsEnding)),
    'survives events that are dropped, repeated or swapped': intoEach((target) =>
      holds(
        25,
        fc.property(arbitraryDamage(), (damage) => assertSurvivesDamage(damage(events), dialect, target)),
      ),
    ),
  };
}

export function generatedChecks(dialect: WritableDialect, { targets, showsEnding, holds }: Subject): Check[] {
  const [runs, damages] = [arbitraryConversation(), arbitraryDamage()];
  const [stream, streams] = [arbitraryRun(dialect), arbitraryConversation(dialect)];
  const alone = {
    'are written validly, with content exactly once': () =>
      holds(
        150,
        fc.property(runs, (events) => void assertFaithful(events, dialect)),
      ),
    'are closed when their events were dropped, repeated or swapped': () =>
      holds(
        100,
        fc.property(runs, damages, (events, damage) => assertValid(encoded(dialect, damage(events)).events, dialect)),
      ),
    'lose nothing on a trip into the same dialect': () =>
      holds(
        100,
        fc.property(stream, (events) => assertKeeps(events, dialect)),
      ),
    'are read the same each time, and left unchanged': () =>
      holds(
        10,
        fc.property(stream, (events) => assertRepeatable(events, dialect)),
      ),
    'are closed wherever they are cut or fail': () =>
      holds(
        3,
        fc.property(stream, (events) => assertClosesWhenStopped(events, dialect)),
      ),
  };
  const into = (target: WritableDialect) => ({
    'are valid, with content exactly once': () =>
      holds(
        25,
        fc.property(streams, (events) => assertTranslates(events, dialect, target)),
      ),
    'never show a cut as a success': () =>
      holds(
        4,
        fc.property(stream, (events) => assertCutsFail(events, dialect, target, showsEnding)),
      ),
    'survive events that are dropped, repeated or swapped': () =>
      holds(
        25,
        fc.property(streams, damages, (events, damage) => assertSurvivesDamage(damage(events), dialect, target)),
      ),
  });
  return [
    ...prefixed('generated runs', alone),
    ...targets.flatMap((target) => prefixed(`translations into ${target.id}`, into(target))),
  ];
}

function assertKeeps(stream: readonly unknown[], dialect: WritableDialect): void {
  const { events, diagnostics } = translated(dialect, dialect, stream);
  const losses = diagnostics.flatMap(({ kind, code, message }) => (kind === 'loss' ? `${code}: ${message}` : []));
  assertNone('Losses were reported', losses);
  assertSame('The summary changed', summaryOf(dialect, stream), summaryOf(dialect, events));
}
