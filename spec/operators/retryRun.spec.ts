import { concat, defer, takeUntil, throwError, timer } from 'rxjs';
import { expect, it } from 'vitest';
import {
  abort,
  call,
  cut,
  end,
  fail,
  like,
  marbles,
  progress,
  say,
  script,
  usage,
  user,
} from '../../hosts/testing/index.js';
import { ofType, retryRun } from '../../operators/index.js';
import { expectWellFormed } from '../support/conformance.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { settle, summaryOfRuns } from '../support/run.js';

/** A source that gives the next of these each time that it is subscribed to. */
const inTurn = (...sources) => defer(() => sources.shift());
const retried = (attempts, options?) => {
  const output = marbles(({ flush }) => {
    const settled = settle(inTurn(...attempts).pipe(retryRun(options)));
    flush();
    return settled;
  });
  expectWellFormed(output.values);
  return { ...summaryOfRuns(output.values), events: output.values, error: output.error };
};

itIsPictured('retryRun({ delayMs: 3 })', 'tries again, and keeps the attempts apart', ({ play, expectRun }) => {
  const first = play(' -"The"-[fail:Busy]|');
  const second = play('                       -"Yes"-|');
  const expected = '   -"The"-[a notice]   ---"Yes"-|';
  expectRun(inTurn(first, second).pipe(retryRun({ delayMs: 3 }))).toBe(expected, {
    a: like({ type: 'step.end', abandoned: true }),
  });
});

it('says the prompt once, gives the parts ids of their own, and counts the tokens of both', () => {
  const attempt = (ending) => script(user('Hi'), say('a'), usage(5, 1), ending);
  const { events, usage: spent, outcome } = retried([attempt(cut()), attempt(end())]);
  expect(through(events, ofType('run.start', 'input'))).toHaveLength(2);
  expect(new Set(through(events, ofType('text.start')).map(({ id }) => id)).size).toBe(2);
  expect({ spent, outcome }).toEqual({ spent: { input: 10, output: 2 }, outcome: 'completed' });
});

it('tries again when the source itself fails, and gives up after the last attempt', () => {
  const broken = (name) =>
    concat(
      script(say(name), cut()),
      throwError(() => name),
    );
  expect(retried([broken('a'), broken('b'), broken('c')])).toMatchObject({ text: 'abc', outcome: 'error', error: 'c' });
});

it.each([
  ['a tool has started', [call('pay'), progress('paying'), fail()]],
  ['a call is whole, since its tool may have started', [call('pay'), fail()]],
  ['the run was aborted', [say('a'), abort()]],
  ['the run went over its budget', [say('a'), fail('Too much', 'budget')]],
])('never tries again once %s', (_, moves) => {
  expect(retried([script(...moves), script(say('AGAIN'))]).text).not.toContain('AGAIN');
});

it('waits twice as long each time, and stops waiting when it is left', () =>
  marbles(({ play, expectSubscriptions }) => {
    const source = play('[fail]|');
    source.pipe(retryRun({ delayMs: 2, count: 9 }), takeUntil(timer(10))).subscribe();
    expectSubscriptions(source.subscriptions).toBe(['(^!)', '--(^!)', '------(^!)']);
  }));

itHasManners(retryRun);
itKeepsRunsWellFormed(() => retryRun({ count: 0 }));
