import fc from 'fast-check';
import { expect, it } from 'vitest';
import { marbles, say, script } from '../../hosts/testing/index.js';
import { mergeDeltas } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';

const deltas = (events) => events.flatMap(({ type, text }) => (type.endsWith('.delta') ? text : []));

itIsPictured('mergeDeltas({ ms: 5 })', 'joins the deltas of a stretch of time', ({ play, expectRun }) => {
  const source = play('-"a"-"b"-"c"-    ---"d"-"e"-[call:read]     -|');
  const expected = '   --  --  --  "abc"----  --  -["de" call:read]-|';
  expectRun(source.pipe(mergeDeltas({ ms: 5 }))).toBe(expected);
});

it('joins by size, and never between the halves of a surrogate pair', () => {
  const events = script(say('a', 'b', '\ud83d', '\ude00', 'c', 'd'));
  expect(deltas(through(events, mergeDeltas({ ms: Infinity, length: 3 })))).toEqual(['ab', '😀c', 'd']);
});

it('keeps half a pair back when the time is up', () =>
  marbles(({ play, expectRun }) => {
    const source = play('-a--   ---b-|', { a: say('a\ud83d'), b: say('\ude00') });
    const expected = '   ---"a"-----["😀" |]';
    expectRun(source.pipe(mergeDeltas({ ms: 2 }))).toBe(expected);
  }));

it('reorders nothing, and loses nothing', () =>
  fc.assert(
    fc.property(conversation, (events) => {
      const spelled = (all) =>
        all.flatMap((event) =>
          event.type.endsWith('.delta') ? event.text.split('').map((unit) => event.id + unit) : event,
        );
      expect(spelled(through(events, mergeDeltas()))).toEqual(spelled(events));
    }),
    seeded(100),
  ));

it('refuses an amount that is not one', () => {
  expect(() => mergeDeltas({ ms: Number.NaN })).toThrow('"ms" must be a number');
});

it('does not give text to the part of an empty delta', () => {
  const empty = { type: 'reasoning.delta', run: 'run-1', id: 'part-1', text: '' };
  const delta = { type: 'text.delta', run: 'run-1', id: 'part-2', text: 'Hi' };
  expect(through([empty, delta], mergeDeltas({ ms: 0 }))).toEqual([delta]);
});

itHasManners(mergeDeltas);
itKeepsRunsWellFormed(mergeDeltas, { closesCuts: false });
