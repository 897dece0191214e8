import { spawn } from 'node:child_process';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { lastValueFrom } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createReactSession } from '../../../hosts/index.js';
import { assertEmits } from '../../../hosts/testing/index.js';
import { anthropic, codex, gemini, inbrowserModel, openaiChat, openaiResponses } from '../../../lib/dialects/index.js';
import { readEvents, toModelClient } from '../../../lib/index.js';
import { decode, ofType, summarize, translate } from '../../../operators/index.js';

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

function geminiIterator(events) {
  vi.stubGlobal('fetch', answering(events));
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
