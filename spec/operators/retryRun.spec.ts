import { concat, defer, takeUntil, throwError, timer } from 'rxjs';
import { expect, it } from 'vitest';
import {
  abort,
  call,
  callInput,
  cut,
  emit,
  end,
  fail,
  like,
  marbles,
  progress,
  retry,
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

it('abandons a failed step that other events follow', () => {
  const broken = [
    say('a'),
    emit({ type: 'response.end', stop: 'error' }),
    emit({ type: 'step.end' }),
    emit({ type: 'notice', level: 'error', text: 'Busy' }),
    fail(),
  ];
  const { events } = retried([script(...broken), script(say('b'))]);
  expect(through(events, ofType('step.end', 'notice'))).toMatchObject([
    { abandoned: true },
    { text: 'Busy' },
    { level: 'warn' },
    { type: 'step.end' },
  ]);
});

it('does not say again what an earlier step of the attempt has said for good', () => {
  const paused = [say('a'), emit({ type: 'response.end', stop: 'pause' }), say('b')];
  expect(retried([script(...paused, fail()), script(...paused)])).toMatchObject({ text: 'ab', outcome: 'error' });
});

it("tries again after the source's own retry", () => {
  expect(retried([script(say('a'), retry(), say('b'), fail()), script(say('c'))]).outcome).toBe('completed');
});

it('lets the next run answer a call that was given another id', () => {
  const answer = emit({ type: 'tool.result', id: 'call-1', status: 'succeeded', content: [] });
  const { tools } = retried([script(callInput('read', '{'), fail()), script(call('read'), end(), answer)]);
  expect(tools.map(({ isError }) => isError)).toEqual([null, false]);
});

it('gives parts ids of their own under another retryRun', () => {
  const failing = () => script(say('a'), fail());
  const inner = inTurn(failing(), failing(), failing(), script(say('b'))).pipe(retryRun({ count: 1 }));
  expect(retried([inner, inner]).text).toBe('aaab');
});

itHasManners(retryRun);
itKeepsRunsWellFormed(() => retryRun({ count: 0 }));
