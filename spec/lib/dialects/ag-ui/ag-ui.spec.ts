import { EventEncoder } from '@ag-ui/encoder';
import { expect, it } from 'vitest';
import { call, emit, result, script } from '../../../../hosts/testing/index.js';
import { agUi } from '../../../../lib/dialects/index.js';
import { readEvents } from '../../../../lib/index.js';
import { agUiClient } from '../../../support/clients.js';
import { itReads, reading } from '../../../support/reading.js';
import { collect, ofType } from '../../../support/run.js';

const ids = { threadId: 't', runId: 'r' };
const started = { type: 'RUN_STARTED', ...ids };
const finished = (more?) => ({ type: 'RUN_FINISHED', ...ids, ...more });
const say = (messageId, delta, more?) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId, delta, ...more });
const text = (messageId, deltas, more?) => [
  { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant', ...more },
  ...deltas.map((delta) => say(messageId, delta, more)),
  { type: 'TEXT_MESSAGE_END', messageId, ...more },
];
const open = (toolCallId, more?) => ({ type: 'TOOL_CALL_START', toolCallId, toolCallName: 'read', ...more });
const args = (toolCallId, delta) => ({ type: 'TOOL_CALL_ARGS', toolCallId, delta });
const close = (toolCallId) => ({ type: 'TOOL_CALL_END', toolCallId });
const snapshot = (...messages) => ({ type: 'MESSAGES_SNAPSHOT', messages });
const assistant = (id, content) => ({ id, role: 'assistant', content });
const interrupt = finished({
  outcome: { type: 'interrupt', interrupts: [{ id: 'i', reason: 'tool_call', toolCallId: 'c' }] },
});
const resuming = (approved, more?) => ({
  ...started,
  input: { ...ids, messages: [], resume: [{ interruptId: 'i', status: 'resolved', payload: { approved, ...more } }] },
});
const child = { subagentRunId: 's' };

itReads(agUi, [
  [
    'supplies starts and ends',
    [started, say('m', 'Hi'), finished()],
    { text: 'Hi', codes: ['missing-start', 'missing-end'] },
  ],
  [
    'keeps an error as the ending',
    [started, say('m', 'Hal'), { type: 'RUN_ERROR', message: 'Quota', code: 'q' }, finished()],
    { text: 'Hal', outcomes: ['error'], error: { message: 'Quota', code: 'q' } },
  ],
  [
    'lets a late error follow a finish',
    [started, finished(), { type: 'RUN_ERROR', message: 'Late' }],
    { outcomes: ['completed', 'error'] },
  ],
  [
    'never offers a call that was cut off',
    [started, open('c'), args('c', '{"path":"/tm')],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'reads both kinds of cancel',
    [
      started,
      finished({ outcome: { type: 'cancelled' } }),
      started,
      { type: 'RUN_ERROR', message: 'x', code: 'abort' },
    ],
    { outcomes: ['aborted', 'aborted'] },
  ],
  [
    'says text once that a snapshot repeats, under its id or a new one',
    [started, ...text('m', ['Hi']), snapshot(assistant('m', 'Hi')), snapshot(assistant('new', 'Hi')), finished()],
    { text: 'Hi' },
  ],
  [
    'reads an answer that is only in a snapshot, and not the history',
    [
      started,
      snapshot(assistant('old', 'Old'), { id: 'u', role: 'user', content: 'Q' }, assistant('m', '42')),
      finished(),
    ],
    { text: '42' },
  ],
  ['keeps blank deltas', [started, ...text('m', ['', 'a', ' ', 'b']), finished()], { parts: ['a b'] }],
  [
    'divides one message at its calls',
    [started, text('m', [])[0], say('m', 'A'), open('c'), close('c'), say('m', 'B'), text('m', [])[1], finished()],
    { parts: ['A', 'B'] },
  ],
  [
    'expands chunks',
    [
      started,
      { type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'a' },
      { type: 'TEXT_MESSAGE_CHUNK', delta: 'b' },
      { type: 'TOOL_CALL_CHUNK', toolCallId: 'c', toolCallName: 'f', delta: '{"a"' },
      { type: 'TOOL_CALL_CHUNK', delta: ':1}' },
      finished(),
    ],
    { parts: ['ab'], tools: [{ args: { a: 1 } }], codes: [] },
  ],
  [
    'reads the retired thinking events',
    [
      started,
      { type: 'THINKING_START' },
      { type: 'THINKING_TEXT_MESSAGE_START' },
      { type: 'THINKING_TEXT_MESSAGE_CONTENT', delta: 'Hm' },
      { type: 'THINKING_TEXT_MESSAGE_END' },
      { type: 'THINKING_END' },
      finished(),
    ],
    { reasoning: 'Hm' },
  ],
  [
    'carries an encrypted value',
    [
      started,
      open('c'),
      close('c'),
      { type: 'REASONING_ENCRYPTED_VALUE', subtype: 'tool-call', entityId: 'c', encryptedValue: 'S+/=' },
      finished(),
    ],
    { signatures: ['S+/='] },
  ],
  [
    'routes parallel calls by id, with no arguments as none',
    [
      started,
      open('a'),
      open('b'),
      open('c'),
      args('a', '{"a"'),
      args('b', '{"b"'),
      args('a', ':1}'),
      args('b', ':2}'),
      close('a'),
      close('b'),
      close('c'),
      finished(),
    ],
    { tools: [{ args: { a: 1 } }, { args: { b: 2 } }, { args: {} }] },
  ],
  [
    'goes on past arguments that are not JSON',
    [started, open('c'), args('c', '{"re":"\\d"}'), close('c'), ...text('m', ['On']), finished()],
    { text: 'On', codes: ['malformed-arguments'] },
  ],
  [
    'keeps an interrupt pending, and settles it in the next run',
    [started, open('c'), close('c'), interrupt, resuming(false), finished()],
    { outcomes: ['completed', 'completed'], verdicts: ['deny'] },
  ],
  [
    'keeps a sub-agent out of the text',
    [
      started,
      ...text('a', ['A']),
      { type: 'SUBAGENT_STARTED', name: 'scout', ...child },
      ...text('x', ['x'], child),
      { type: 'SUBAGENT_FINISHED', ...child },
      ...text('b', ['B']),
      finished(),
    ],
    { text: 'AB', subagentText: 'x', outcomes: ['completed'] },
  ],
  [
    'adds up the entries of usage',
    [
      started,
      finished({
        usage: [
          { inputTokens: 6, outputTokens: 3 },
          { inputTokens: 4, outputTokens: 4 },
        ],
      }),
    ],
    { usage: { input: 10, output: 7 } },
  ],
  [
    'passes over what is new, and a null',
    [started, { type: 'NOVEL' }, open('c', { parentMessageId: null }), close('c'), finished()],
    { runnable: ['c'], outcome: 'completed' },
  ],
]);

it('reads the arguments that an answer has edited', () => {
  const editedArgs = { path: 'b' };
  const stream = [started, open('c'), close('c'), interrupt, resuming(true, { editedArgs }), finished()];
  expect(ofType(reading(agUi, stream).events, 'approval.decision')).toMatchObject([
    { verdict: 'allow', args: editedArgs },
  ]);
});

it('goes on past a patch that does not apply, and changes nothing by it', () => {
  const patch = (op, path, value) => ({
    type: 'STATE_DELTA',
    delta: [
      { op: 'add', path: '/n', value },
      { op, path, value },
    ],
  });
  const { events, codes, outcome } = reading(agUi, [
    started,
    { type: 'STATE_SNAPSHOT', snapshot: {} },
    patch('replace', '/steps', 1),
    patch('add', '/steps', 2),
    finished(),
  ]);
  expect(events.flatMap(({ type, value }) => (type === 'state' ? [value] : []))).toEqual([{}, { n: 2, steps: 2 }]);
  expect([codes, outcome]).toEqual([['states'], 'completed']);
});

it('writes patches against what the real client holds', async () => {
  const state = (name, value) => emit({ type: 'state', name, value });
  const events = script(
    agUi,
    state('board', { rows: [1] }),
    state('board', { rows: [1, 2] }),
    state('a/b', true),
    state('board', { rows: [] }),
  );
  expect((await agUiClient(agUi, events)).state).toEqual({ board: { rows: [] }, 'a/b': true });
});

it.each(['failed', 'denied', 'cancelled'])('shows the real client that a tool is %s, in metadata', async (status) => {
  const { messages } = await agUiClient(agUi, script(agUi, call('read'), result('No', { status })));
  expect(messages.at(-1)).toMatchObject({ role: 'tool', content: 'No', metadata: { 'agent-rx': { status } } });
});

it("reads what AG-UI's own encoder writes", () => {
  const events = [started, ...text('m', ['Hi\n\n', 'data: x']), finished()];
  const body = events.map((event) => new EventEncoder().encode(event)).join('');
  expect(reading(agUi, collect(readEvents(body)))).toMatchObject({ text: 'Hi\n\ndata: x', outcome: 'completed' });
});
