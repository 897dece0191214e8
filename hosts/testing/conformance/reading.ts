import type { Dialect, WritableDialect } from '../../../lib/codec/dialect.js';
import { decode } from '../../../operators/decode.js';
import { interruptions } from '../checks/interruptions.js';
import { assertValid } from '../checks/valid.js';
import { AssertionFailure, inContext } from '../failure.js';
import { assertFaithful, assertSame, assertSound } from './faithful.js';
import { decoded, encoded, settle, summaryOf, summaryOfRuns, translated } from './trips.js';

/** Whether a stream that stops after these events has shown an ending. */
export type ShowsEnding = (read: readonly unknown[]) => boolean;

/** `translate` must give what decoding and then encoding does, and that must be faithful. */
export function assertTranslates(stream: readonly unknown[], source: Dialect, target: WritableDialect): void {
  const { events } = assertFaithful(decoded(source, stream).events, target);
  assertSame('The same stream was translated in two ways', events, translated(source, target, stream).events);
}

export function assertCutsFail(
  stream: readonly unknown[],
  source: Dialect,
  target: WritableDialect,
  showsEnding: ShowsEnding,
): void {
  for (let length = 1; length < stream.length; length++) {
    const read = stream.slice(0, length);
    const { events } = translated(source, target, read);
    assertValid(events, target);
    if (showsEnding(read) || summaryOf(target, events).outcome !== 'completed') continue;
    throw new AssertionFailure(
      `A stream cut after ${length} of ${stream.length} events reads as completed. If it has shown an ending by then, say so with showsEnding.`,
    );
  }
}

/** Wherever the source stops, the runs are closed and no text is made up. */
export function assertClosesWhenStopped(stream: readonly unknown[], dialect: Dialect): void {
  const whole = summaryOf(dialect, stream).text;
  for (const { how, name, source } of interruptions(stream)) {
    try {
      const { values, error, completed } = settle(source.pipe(decode(dialect)));
      if (how === 'cut' && !completed) throw error;
      assertSound(values);
      if (summaryOfRuns(values).text.length > whole.length)
        throw new AssertionFailure('It has more text than the whole stream.');
    } catch (error) {
      throw inContext(name, error);
    }
  }
}

export function assertSurvivesDamage(damaged: readonly unknown[], source: Dialect, target: WritableDialect): void {
  const runs = decoded(source, damaged).events;
  const output = encoded(target, runs).events;
  assertSound(runs);
  assertValid(output, target);
  const after = summaryOf(target, output);
  // Runs that overlap may be written one after another, so only the characters must be the same.
  const sorted = (text: string) => text.split('').sort().join('');
  assertSame(`Text was lost or repeated in ${target.id}`, sorted(summaryOfRuns(runs).text), sorted(after.text));
  const outcomes = runs.flatMap((event) => (event.type === 'run.end' ? event.outcome : []));
  if (outcomes.length > 0 && outcomes.every((outcome) => outcome === 'completed')) {
    assertSame(`A success became a failure in ${target.id}`, 'completed', after.outcome);
  }
}

/** A decoder keeps nothing from one stream to the next, and leaves its input as it was. */
export function assertRepeatable(stream: readonly unknown[], dialect: Dialect): void {
  const before = JSON.stringify(stream);
  const first = decoded(dialect, stream).events;
  assertSame('Decoding changed its input', JSON.parse(before), JSON.parse(JSON.stringify(stream)));
  assertSame('The same stream was read differently the second time', first, decoded(dialect, stream).events);
}
