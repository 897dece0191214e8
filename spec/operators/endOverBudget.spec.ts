import { expect, it } from 'vitest';
import { end, fail, script, subagent, usage } from '../../hosts/testing/index.js';
import { endOverBudget, ofType } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { summaryOfRuns } from '../support/run.js';

const outcome = (moves, budget) => summaryOfRuns(through(script(...moves), endOverBudget(budget))).outcome;

itIsPictured(
  'endOverBudget({ tokens: 100 })',
  'fails a run that spends too much, and leaves its source',
  ({ play, expectRun, expectSubscriptions }) => {
    const moves = { u: usage(50, 10), x: fail('The run went over its budget of 100 tokens.', 'budget') };
    const source = play('-"a"-u-"b"-u      -"c"-|', moves);
    const expected = '   -"a"-u-"b"-[u x |]';
    expectRun(source.pipe(endOverBudget({ tokens: 100 }))).toBe(expected, moves);
    expectSubscriptions(source.subscriptions).toBe('^------!');
  },
);

it("counts a run's sub-agents, and each run afresh", () => {
  expect(outcome([usage(60, 0), subagent('scout', usage(60, 0))], { tokens: 100 })).toBe('error');
  expect(outcome([usage(60, 0), end(), usage(60, 0)], { tokens: 100 })).toBe('completed');
});

it('allows a cost of exactly the budget', () => {
  const dimes = (count) => Array.from({ length: count }, () => usage(1, 1, { costUsd: 0.1 }));
  expect([3, 4].map((count) => outcome(dimes(count), { costUsd: 0.3 }))).toEqual(['completed', 'error']);
});

it('says once that it cannot count tokens with no cost', () => {
  expect(through(script(usage(1, 1), usage(1, 1)), endOverBudget({ costUsd: 1 }), ofType('notice'))).toHaveLength(1);
});

it('refuses an empty budget', () => expect(() => endOverBudget({})).toThrow('give "tokens" or "costUsd"'));

itHasManners(() => endOverBudget({ tokens: 100 }));
itKeepsRunsWellFormed(() => endOverBudget({ tokens: 60 }));
