import fc from 'fast-check';
import { distinctUntilChanged, filter, map } from 'rxjs';
import { expect, it } from 'vitest';
import {
  ask,
  call,
  cut,
  decide,
  emit,
  fail,
  progress,
  result,
  retry,
  say,
  script,
  think,
  usage,
  user,
} from '../../hosts/testing/index.js';
import { toTranscript } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';
import { summaryOfRuns } from '../support/run.js';

const texts = (messages) =>
  messages.map(({ content, parts }) => (content ?? parts).map(({ text }) => text).join('')).join(' / ');
const latest = (events, options?) => through(events, toTranscript(options)).at(-1);

itIsPictured('toTranscript()', 'emits the messages so far', ({ play, expectObservable }) => {
  const source = play('-[user:Hi]-"Hel"      -"lo"        -|');
  const expected = '   -"Hi"     -"Hi / Hel"-"Hi / Hello"-|';
  const changes = source.pipe(
    toTranscript(),
    map(texts),
    distinctUntilChanged(),
    filter((line) => /\w$/.test(line)),
  );
  expectObservable(changes).toBe(expected);
});

it('holds a step with its parts, tools, usage and outcome', () => {
  const moves = [
    think('Hm'),
    call('read', { path: 'a' }),
    usage(5, 2),
    ask(),
    decide('allow'),
    progress('1'),
    result('ok'),
  ];
  expect(latest(script(user('Hi'), ...moves, say('Do'), fail('Quota')))).toMatchObject([
    { role: 'user', content: [{ text: 'Hi' }] },
    {
      role: 'assistant',
      status: 'done',
      stop: 'tool-use',
      usage: { input: 5, output: 2 },
      parts: [
        { type: 'reasoning', text: 'Hm', status: 'done' },
        {
          type: 'tool',
          name: 'read',
          args: { path: 'a' },
          status: 'succeeded',
          approval: { verdict: 'allow' },
          progress: { text: '1' },
          result: { content: [{ text: 'ok' }] },
        },
      ],
    },
    { outcome: 'error', error: { message: 'Quota' }, parts: [{ text: 'Do', status: 'cut' }] },
  ]);
});

it('keeps the identity of every message and part that an event did not touch', () => {
  const all = through(script(user('Hi'), think('Hm'), say('a', 'b')), toTranscript());
  const [before, after] = ['a', 'ab'].map((text) => all.find((messages) => messages[1]?.parts[1]?.text === text));
  expect(after[0]).toBe(before[0]);
  expect(after[1].parts[0]).toBe(before[1].parts[0]);
  expect(after[1]).not.toBe(before[1]);
});

it('emits once for each event, never changes what it has emitted, and ends with the content of the run', () =>
  fc.assert(
    fc.property(conversation, (events) => {
      const seen = through(
        events,
        toTranscript(),
        map((messages) => [messages, JSON.stringify(messages)]),
      );
      expect(seen).toHaveLength(events.length);
      for (const [messages, then] of seen) expect(JSON.stringify(messages)).toBe(then);
      const parts = seen.at(-1)[0].flatMap(({ depth, parts = [] }) => (depth === 0 ? parts : []));
      const letters = (text) => text.split('').sort();
      const said = parts.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('');
      expect(letters(said)).toEqual(letters(summaryOfRuns(events).text));
      expect(parts.filter(({ type }) => type === 'tool')).toHaveLength(summaryOfRuns(events).tools.length);
    }),
    seeded(100),
  ));

it('goes on from a history, whose messages keep their identity', () => {
  const history = latest(script(user('Hi'), say('Hello')));
  const messages = latest(script(user('Bye')), { history });
  expect(texts(messages)).toBe('Hi / Hello / Bye');
  expect(messages[1]).toBe(history[1]);
});

it('ends a run that its source leaves open', () => {
  expect(latest(script(say('Hal'), cut()))).toMatchObject([{ outcome: 'truncated' }]);
});

it("puts a run's failure on its last message, when that is a notice", () => {
  const notice = emit({ type: 'notice', level: 'warn', text: 'Too many turns' });
  const messages = through(script(say('a'), retry(), notice, fail()), toTranscript()).at(-1);
  expect(messages.map(({ outcome }) => outcome)).toEqual([undefined, 'error']);
});

itHasManners(toTranscript);
