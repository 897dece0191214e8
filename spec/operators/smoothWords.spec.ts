import { expect, it } from 'vitest';
import { marbles, say, script } from '../../hosts/testing/index.js';
import { smoothWords, textDeltas } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';

const words = (...pieces) => through(script(say(...pieces)), smoothWords({ ms: 0 }), textDeltas());

itIsPictured('smoothWords({ ms: 2 })', 'gives a word at a time, evenly', ({ play, expectRun }) => {
  const source = play('-"One tw"-"o three fo"--       -"ur"-|');
  const expected = '   -"One "  -"two "      -"three "--   -["four" |]';
  expectRun(source.pipe(smoothWords({ ms: 2 }))).toBe(expected);
});

it('divides Chinese and Japanese by character', () => {
  expect(words('你好', '。ok')).toEqual(['你', '好', '。', 'ok']);
});

it('does not hold a long run without spaces to its end', () => {
  expect(words('x'.repeat(60), 'y')).toEqual(['x'.repeat(60), 'y']);
});

it('falls no further behind a fast source than it may', () =>
  marbles(({ play, expectRun }) => {
    const source = play('"a b c d "-|');
    expectRun(source.pipe(smoothWords({ ms: 3, maxLagMs: 4 }))).toBe('"a "--"b "["c " "d " |]');
  }));

it('does not give text to the part of an empty delta', () => {
  const empty = { type: 'reasoning.delta', run: 'run-1', id: 'part-1', text: '' };
  const delta = { type: 'text.delta', run: 'run-1', id: 'part-2', text: 'Hi' };
  expect(through([empty, delta], smoothWords({ ms: 0 }))).toEqual([delta]);
});

itHasManners(() => smoothWords({ ms: 1 }));
itKeepsRunsWellFormed(() => smoothWords({ ms: 0 }), { closesCuts: false });
