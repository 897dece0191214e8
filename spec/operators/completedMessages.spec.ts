import { map } from 'rxjs';
import { expect, it } from 'vitest';
import { call, cut, emit, result, say, script, subagent } from '../../hosts/testing/index.js';
import { completedMessages } from '../../operators/index.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

const outline = ({ role, content, parts }) =>
  `${role}: ${(content ?? parts).map(({ text, name, status }) => text ?? `${name} ${status}`).join(', ')}`;

itIsPictured('completedMessages()', 'emits each message when it is whole', ({ play, expectObservable }) => {
  const source = play('-[user:Hi] -[call:read]-[result:ok]-"Do"                       -"ne"-|');
  const expected = '   -"user: Hi"--          --          -"assistant: read succeeded"--   -["assistant: Done" |]';
  expectObservable(source.pipe(completedMessages(), map(outline))).toBe(expected);
});

it('emits a message that was broken off, and says so', () => {
  expect(through(script(say('Hal'), cut()), completedMessages())).toMatchObject([
    { stop: 'truncated', parts: [{ text: 'Hal', status: 'cut' }] },
  ]);
});

it("gives a sub-agent's messages their depth and parent", () => {
  const messages = through(script(call('ask'), subagent('scout', say('x')), result('ok')), completedMessages());
  expect(messages).toMatchObject([{ depth: 1, parent: { run: 'run-1', call: 'call-1' } }, { depth: 0 }]);
});

it('gives usage that is reported outside any step', () => {
  const usage = { input: 3, output: 1 };
  expect(through(script(emit({ type: 'usage', usage })), completedMessages())).toMatchObject([{ usage }]);
});

itHasManners(completedMessages);
