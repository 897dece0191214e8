import { map } from 'rxjs';
import { expect, it } from 'vitest';
import { say, script, subagent, usage } from '../../hosts/testing/index.js';
import { runningUsage } from '../../operators/index.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

const totals = (moves, options?) => through(script(...moves), runningUsage(options));

itIsPictured('runningUsage()', 'adds up what is reported', ({ play, expectObservable }) => {
  const source = play('-"Hi"-a       -"!"-b       -|', { a: usage(10, 2), b: usage(5, 1) });
  const expected = '   --   -"10 + 2"--  -"15 + 3"-|';
  expectObservable(
    source.pipe(
      runningUsage(),
      map(({ input, output }) => `${input} + ${output}`),
    ),
  ).toBe(expected);
});

it('rolls up sub-agents only on request', () => {
  const moves = [usage(10, 1), subagent('scout', usage(5, 1))];
  expect(totals(moves).at(-1)).toMatchObject({ input: 10 });
  expect(totals(moves, { subagents: true }).at(-1)).toMatchObject({ input: 15 });
});

it('keeps unknown apart from zero', () => {
  expect(totals([say('Hi')])).toEqual([]);
  expect(totals([usage(10, 1)])).toStrictEqual([{ input: 10, output: 1, unpriced: 11 }]);
  expect(totals([usage(10, 1, { costUsd: 0 })])).toStrictEqual([{ input: 10, output: 1, costUsd: 0, unpriced: 0 }]);
  expect(totals([usage(10, 1, { costUsd: 0.5 }), usage(2, 2)]).at(-1)).toMatchObject({ costUsd: 0.5, unpriced: 4 });
});

itHasManners(runningUsage);
