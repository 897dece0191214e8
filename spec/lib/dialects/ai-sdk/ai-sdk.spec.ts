import { simulateReadableStream, stepCountIs, streamText, validateUIMessages } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import {
  abort,
  ask,
  call,
  callInput,
  decide,
  emit,
  progress,
  result,
  retry,
  say,
  script,
  think,
  usage,
} from '../../../../hosts/testing/index.js';
import { aiSdk, piJson } from '../../../../lib/dialects/index.js';
import { readEvents, translateStream } from '../../../../lib/index.js';
import { aiSdkClient } from '../../../support/clients.js';
import { done, itReads, reading } from '../../../support/reading.js';
import { translated } from '../../../support/run.js';

const start = { type: 'start' };
const finish = (finishReason = 'stop') => ({ type: 'finish', finishReason });
const step = (...chunks) => [{ type: 'start-step' }, ...chunks, { type: 'finish-step' }];
const delta = (text, id = '0') => ({ type: 'text-delta', id, delta: text });
const text = (...pieces) => [
  { type: 'text-start', id: '0' },
  ...pieces.map((piece) => delta(piece)),
  { type: 'text-end', id: '0' },
];
const tool = (type, toolCallId, more?) => ({ type: `tool-${type}`, toolCallId, ...more });
const open = (id, more?) => tool('input-start', id, { toolName: 'read', ...more });
const args = (id, inputTextDelta) => tool('input-delta', id, { inputTextDelta });
const made = (id, input = {}, more?) => tool('input-available', id, { toolName: 'read', input, ...more });
const asking = tool('approval-request', 'c', { approvalId: 'a' });
const refusing = { type: 'tool-approval-response', approvalId: 'a', approved: false };

itReads(aiSdk, [
  ['supplies starts and ends', [delta('Hi'), finish()], { text: 'Hi', outcomes: ['completed'] }],
  [
    'keeps an error as the one ending, whatever follows it',
    [start, ...step(text()[0], delta('Ha'), { type: 'error', errorText: 'Quota' }, delta('l')), finish(), done],
    { parts: ['Hal'], outcomes: ['error'], error: { message: 'Quota' } },
  ],
  ['does not take the end of a step for the end', [start, ...step(...text('Hi'))], { outcome: 'truncated' }],
  ['takes [DONE] with no finish for a proper end', [...text('Hi'), done], { outcome: 'completed' }],
  [
    'reads an interrupted finish as truncated',
    [start, ...text('Hal'), finish('interrupted')],
    { outcome: 'truncated' },
  ],
  [
    'never offers a call whose input did not become available',
    [start, ...step(open('c'), args('c', '{"a":1}')), finish('length')],
    { stop: 'length', runnable: [] },
  ],
  ['reads an abort', [start, text()[0], delta('Hal'), { type: 'abort' }, done], { outcomes: ['aborted'] }],
  [
    'keeps a step that is reset apart from its second attempt',
    [start, ...step(text()[0], delta('The ans'), { type: 'reset-step' }, ...text('The answer')), finish()],
    { parts: ['The ans', 'The answer'], abandoned: 1 },
  ],
  [
    'keeps parts apart that reuse an id, and blank deltas',
    [start, ...step(...text('', 'a', ' ', 'b')), ...step(...text('c')), finish('content-filter')],
    { parts: ['a b', 'c'], stop: 'refusal' },
  ],
  [
    'reads signatures from any provider',
    [
      start,
      { type: 'reasoning-start', id: '0' },
      { type: 'reasoning-delta', id: '0', delta: '', providerMetadata: { anthropic: { signature: 'S+/=' } } },
      { type: 'reasoning-end', id: '0' },
      made('c', {}, { providerMetadata: { google: { thoughtSignature: 'G' } } }),
      finish(),
    ],
    { signatures: ['S+/=', 'G'] },
  ],
  [
    'routes parallel calls by id, and states each once',
    [
      start,
      open('a'),
      open('b'),
      args('a', '{"a":1}'),
      args('b', '{"b":2}'),
      made('b', { b: 2 }),
      made('a', { a: 1 }),
      finish('tool-calls'),
    ],
    { tools: [{ args: { a: 1 } }, { args: { b: 2 } }] },
  ],
  [
    'reads free-text input as a string',
    [start, open('c', { inputEncoding: 'text' }), args('c', 'ls -l'), made('c', 'ls -l'), finish()],
    { tools: [{ args: 'ls -l' }], codes: [] },
  ],
  [
    'fails only the call whose input is invalid',
    [
      start,
      ...step(tool('input-error', 'c', { toolName: 'read', input: '{"re":"\\d"}', errorText: 'Bad' })),
      ...step(...text('On')),
      finish(),
    ],
    { text: 'On', statuses: ['failed'] },
  ],
  [
    'keeps success, failure and denial apart',
    [
      start,
      ...step(
        made('a'),
        made('b'),
        made('c'),
        tool('output-available', 'a', { output: null }),
        tool('output-error', 'b', { errorText: 'No' }),
        asking,
        refusing,
        tool('output-denied', 'c'),
      ),
      finish(),
    ],
    { statuses: ['succeeded', 'failed', 'denied'], verdicts: ['deny'] },
  ],
  [
    'gives a pending call its result in the next response',
    [
      start,
      ...step(made('c'), asking),
      finish('tool-calls'),
      start,
      tool('output-available', 'c', { output: 'ok' }),
      finish(),
    ],
    { tools: [{ isError: false }], outcomes: ['completed', 'completed'] },
  ],
  [
    'adds only what is new in a preliminary output',
    [
      start,
      made('c'),
      ...['a', 'ab'].map((output) => tool('output-available', 'c', { output, preliminary: true })),
      tool('output-available', 'c', { output: 'abc' }),
      finish(),
    ],
    { progress: ['a', 'b'], statuses: ['succeeded'] },
  ],
  [
    'passes over what is new',
    [{ type: 'data-status', data: 1 }, start, { type: 'novel' }, ...text('Hi'), finish('other')],
    { text: 'Hi', outcomes: ['completed'], usage: null },
  ],
]);

it('takes a finish reason that is new', () =>
  expect(reading(aiSdk, [start, finish('novel')]).outcome).toBe('completed'));

describe("the SDK's own client", () => {
  const partsOf = async (...moves) =>
    (await aiSdkClient(aiSdk, script(aiSdk, ...moves))).parts.filter(({ type }) => type !== 'step-start');

  it('withdraws an attempt that failed', async () => {
    expect(await partsOf(say('The ans'), retry(), say('The answer'))).toMatchObject([{ text: 'The answer' }]);
  });

  it('is left with nothing that still spins after an abort', async () => {
    expect(await partsOf(say('Hal'), callInput('read', '{"a'), abort())).toMatchObject([
      { state: 'done' },
      { state: 'output-error' },
    ]);
  });

  it('builds messages that the SDK accepts as a history', async () => {
    const moves = [
      call('a'),
      call('b'),
      call('c'),
      ask(),
      decide('deny'),
      ask(),
      decide('allow'),
      result('ok'),
      result('No', { status: 'denied' }),
      usage(3, 4),
    ];
    const { messages } = await aiSdkClient(aiSdk, script(aiSdk, ...moves));
    await validateUIMessages({ messages });
    expect(messages[0].parts.map(({ state }) => state)).toEqual([
      undefined,
      'output-denied',
      'output-available',
      'output-error',
    ]);
    expect(messages[0].metadata).toEqual({ 'agent-rx': { usage: { input: 3, output: 4 } } });
  });

  it.each([
    ['anthropic', { anthropic: { signature: 'S+/=' } }],
    ['google', { google: { thoughtSignature: 'S+/=' } }],
  ])(
    "has a signature that pi gives last on its reasoning, where %s's provider looks for it",
    async (provider, providerMetadata) => {
      const signed = emit({ type: 'signature', of: 'reasoning', id: 'part-1', signature: 'S+/=' });
      const source = script(piJson, emit({ type: 'step.start', provider }), think('Hm'), say('Hi'), signed);
      const { parts } = await aiSdkClient(aiSdk, translated(piJson, aiSdk, source));
      expect(parts[1]).toMatchObject({ text: 'Hm', providerMetadata });
    },
  );
});

it('writes output that grows in a number of bytes that is linear', () => {
  const size = (count) =>
    JSON.stringify(script(aiSdk, call('run'), ...Array.from({ length: count }, () => progress('0123456789')), result()))
      .length;
  expect(size(10_000) / size(1000)).toBeLessThan(11);
});

it("reads what the SDK's own server writes", async () => {
  const spent = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const reply = (unified, ...chunks) => ({
    stream: simulateReadableStream({
      chunks: [...chunks, { type: 'finish', finishReason: { unified }, usage: spent }],
    }),
  });
  const doStream = [
    reply('tool-calls', { type: 'tool-call', toolCallId: 'c', toolName: 'read', input: '{"path":"a"}' }),
    reply('stop', ...text('Hel', 'lo')),
  ];
  const tools = { read: { inputSchema: z.object({ path: z.string() }), execute: () => ({ size: 3 }) } };
  const response = streamText({
    model: new MockLanguageModelV4({ doStream }),
    prompt: 'Hi',
    tools,
    stopWhen: stepCountIs(2),
  }).toUIMessageStreamResponse();
  expect(reading(aiSdk, await lastValueFrom(readEvents(response).pipe(toArray())))).toMatchObject({
    text: 'Hello',
    tools: [{ name: 'read', args: { path: 'a' }, isError: false }],
    outcomes: ['completed'],
    codes: [],
  });
});

it('ends its bytes with [DONE]', async () => {
  const bytes = new Response(JSON.stringify(script(piJson, say('Hi')))).body.pipeThrough(
    translateStream(piJson, aiSdk),
  );
  expect(await new Response(bytes).text()).toMatch(/"type":"finish".*\n\ndata: \[DONE\]\n\n$/);
});
