import { spawn } from 'node:child_process';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createReactSession } from '../../../hosts/index.js';
import { assertEmits } from '../../../hosts/testing/index.js';
import { anthropic, codex, gemini, inbrowserModel, openaiChat, openaiResponses } from '../../../lib/dialects/index.js';
import { readEvents, toModelClient } from '../../../lib/index.js';
import { decode, ofType, summarize, translate } from '../../../operators/index.js';
import { reading } from '../../support/reading.js';

const summaryFrom = (dialect, source) => lastValueFrom(readEvents(source).pipe(decode(dialect), summarize()));
const sse = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('');
const answering = (events) => async () =>
  new Response(sse(events), { headers: { 'content-type': 'text/event-stream' } });
const client = (events) => ({ apiKey: 'none', baseURL: 'http://127.0.0.1', fetch: answering(events) });
const request = { model: 'm', max_tokens: 9, messages: [], stream: true };

const messageEvents = [
  {
    type: 'message_start',
    message: { id: 'm', role: 'assistant', content: [], usage: { input_tokens: 3, output_tokens: 1 } },
  },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  ...['Hel', 'lo'].map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 2 } },
  { type: 'message_stop' },
];
const chatChunks = [
  { id: 'r', choices: [{ index: 0, delta: { role: 'assistant', content: 'Hello' }, finish_reason: 'stop' }] },
  { id: 'r', choices: [], usage: { prompt_tokens: 3, completion_tokens: 2 } },
];
const responseEvents = [
  { type: 'response.created', response: {} },
  { type: 'response.output_text.delta', output_index: 0, content_index: 0, delta: 'Hello' },
  { type: 'response.completed', response: { status: 'completed', usage: { input_tokens: 3, output_tokens: 2 } } },
];
const geminiChunks = [
  {
    candidates: [{ content: { parts: [{ text: 'Hello' }] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 2 },
  },
];

function geminiIterator(...responses) {
  vi.stubGlobal('fetch', () => answering(responses.shift())());
  onTestFinished(() => void vi.unstubAllGlobals());
  const { models } = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: 'http://127.0.0.1' } });
  return models.generateContentStream({ model: 'm', contents: 'Hi' });
}

const hello = { text: 'Hello', outcome: 'completed', usage: { input: 3, output: 2 } };

describe.each([
  [anthropic, messageEvents, (events) => new Anthropic(client(events)).messages.create(request)],
  [openaiChat, chatChunks, (events) => new OpenAI(client(events)).chat.completions.create(request)],
  [openaiResponses, responseEvents, (events) => new OpenAI(client(events)).responses.create(request)],
  [gemini, geminiChunks, geminiIterator],
])('$id', (dialect, events, iteratorOf) => {
  it('reads a Response', async () =>
    expect(await summaryFrom(dialect, await answering(events)())).toMatchObject(hello));

  it("reads the vendor SDK's iterator", async () =>
    expect(await summaryFrom(dialect, await iteratorOf(events))).toMatchObject(hello));

  it.each([
    ['{"error":{"message":"Slow down"}}', 'Slow down'],
    ['<h1>Bad gateway</h1>', 'HTTP 429 <h1>Bad gateway</h1>'],
  ])('reads an HTTP error with the body %s as a failed run', async (body, message) => {
    const ending = readEvents(new Response(body, { status: 429 })).pipe(decode(dialect), ofType('run.end'));
    expect(await lastValueFrom(ending)).toMatchObject({ outcome: 'error', error: { message, code: '429' } });
  });
});

it("reads the Anthropic SDK's stream(), which goes on changing its first event", async () => {
  expect(await summaryFrom(anthropic, new Anthropic(client(messageEvents)).messages.stream(request))).toMatchObject(
    hello,
  );
});

it("reads as one response the requests that Gemini's SDK joins, and whose usage it adds up", async () => {
  const hop = (responseId, text, ending) => [
    {
      responseId,
      candidates: [{ content: { parts: [{ text }] }, ...ending }],
      usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 1 },
    },
  ];
  const chunks = await geminiIterator(
    hop('a', 'Hel', { finishReason: 'CONTINUATION', continuationToken: 'dA==' }),
    hop('b', 'lo', { finishReason: 'STOP' }),
  );
  expect(reading(gemini, await lastValueFrom(readEvents(chunks).pipe(toArray())))).toMatchObject({
    parts: ['Hello'],
    outcomes: ['completed'],
    usage: { input: 6, output: 2 },
  });
});

describe("agrees with what OpenAI's SDK makes of", () => {
  const chunk = (delta, finish_reason?) => ({ id: 'r', choices: [{ index: 0, delta, finish_reason }] });
  const piece = (fields, more?) => ({ tool_calls: [{ index: 0, function: fields, ...more }] });

  it.each([
    [
      'audio, which has no finish reason',
      [
        { role: 'assistant', audio: { id: 'a', transcript: 'Hi' } },
        { audio: { data: 'AA==' } },
        { audio: { expires_at: 1 } },
      ].map((delta) => chunk(delta)),
    ],
    [
      'a finish reason on every chunk',
      [
        { role: 'assistant', content: 'Hi' },
        piece({ name: 'f', arguments: '' }, { id: 'c', type: 'function' }),
        piece({ arguments: '{"a":' }),
        piece({ arguments: '1}' }),
      ].map((delta) => chunk(delta, 'stop')),
    ],
  ])('%s', async (_, chunks) => {
    const { completions } = new OpenAI(client(chunks)).chat;
    const { content, audio, tool_calls = [] } = await completions.stream(request).finalMessage();
    expect(await summaryFrom(openaiChat, await completions.create(request))).toMatchObject({
      text: content ?? audio.transcript,
      tools: tool_calls.map((call) => ({ id: call.id, args: JSON.parse(call.function.arguments) })),
      outcome: 'completed',
    });
  });
});

it("reads a command's standard output", async () => {
  const lines = [
    { type: 'turn.started' },
    { type: 'item.completed', item: { type: 'agent_message', id: 'a', text: 'Hello' } },
    { type: 'turn.completed', usage: { input_tokens: 3, output_tokens: 2 } },
  ];
  const { stdout } = spawn(process.execPath, [
    '-e',
    `for (const line of ${JSON.stringify(lines)}) console.log(JSON.stringify(line))`,
  ]);
  expect(await summaryFrom(codex, stdout)).toMatchObject(hello);
});

it('gives the model layer a provider', () => {
  const model = toModelClient({
    id: 'anthropic:m',
    chat: () => readEvents(sse(messageEvents)).pipe(translate(anthropic, inbrowserModel)),
  });
  return assertEmits(createReactSession({ model }).submit('Hi'), 'turn_started "Hel" "lo" turn_completed completed |');
});
