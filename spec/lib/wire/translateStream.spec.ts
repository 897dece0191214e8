import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { arcturn, inbrowserModel, inbrowserSession, pi } from '../../../lib/dialects/index.js';
import { DecodeError, readEvents, translateStream } from '../../../lib/index.js';
import { collect, summaryOf, translated } from '../../support/run.js';

const now = () => 1_800_000_000_000;
const hello = { kind: 'text', text: 'Hello 語' };
const usage = { kind: 'usage', usage: { promptTokens: 3, outputTokens: 4 } };
const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** Everything that a stream gives, and the error that it ends on. */
async function drain(stream) {
  const chunks = [];
  const sink = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
  const error = await stream.pipeTo(sink).catch((reason) => reason);
  return { events: collect(readEvents(Buffer.concat(chunks))), error };
}

const through = (body, target = inbrowserSession) =>
  new Response(body).body.pipeThrough(translateStream(inbrowserModel, target, { now }));

it('writes what translate gives, from any framing', async () => {
  const expected = [...translated(inbrowserModel, arcturn, [hello, usage])];
  for (const body of [jsonLines([hello, usage]), JSON.stringify([hello, usage])]) {
    expect(await drain(through(body, arcturn))).toEqual({ events: expected, error: undefined });
  }
});

it('passes a delta on without waiting for more input', async () => {
  const { readable, writable } = translateStream(inbrowserModel, inbrowserModel);
  writable.getWriter().write(jsonLines([hello]));
  const { value } = await readable.getReader().read();
  expect(Buffer.from(value).toString()).toBe(jsonLines([hello]));
});

it('ends a stream that is cut in the middle of a record as a failure', async () => {
  const { events, error } = await drain(through(jsonLines([hello, usage]).slice(0, -9)));
  expect(error).toBeUndefined();
  expect(summaryOf(inbrowserSession, events)).toMatchObject({ text: hello.text, outcome: 'truncated' });
});

it('closes the run at a malformed event, and only then errors', async () => {
  const { events, error } = await drain(through(jsonLines([hello, { kind: 'text', text: 1 }, usage])));
  expect(events.map(({ kind }) => kind)).toEqual(['turn_started', 'text', 'error']);
  expect(error).toBeInstanceOf(DecodeError);
});

it("closes the run when the source fails, and then gives the source's error", async () => {
  const reset = new Error('Connection reset');
  const chunks = [jsonLines([hello])];
  const source = new ReadableStream(
    { pull: (output) => (chunks.length > 0 ? output.enqueue(chunks.pop()) : output.error(reset)) },
    { highWaterMark: 0 },
  );
  const { events, error } = await drain(source.pipeThrough(translateStream(inbrowserModel, inbrowserSession)));
  expect(events.slice(1)).toMatchObject([{ chunk: hello.text }, { kind: 'error', message: reset.message }]);
  expect(error).toBe(reset);
});

it('stalls an endless source behind a stalled reader, and cancels it with the reader', async () => {
  const chunk = jsonLines(Array(2000).fill(hello));
  const cancel = vi.fn();
  let pulled = 0;
  const pull = (output) => {
    pulled += chunk.length;
    output.enqueue(chunk);
  };
  const reader = new ReadableStream({ pull, cancel }).pipeThrough(translateStream(inbrowserModel, arcturn)).getReader();
  await reader.read();
  for (let turn = 0; turn < 50; turn++) await setImmediate();
  expect(pulled).toBeLessThan(300_000);

  await reader.cancel('left');
  await vi.waitFor(() => expect(cancel).toHaveBeenCalledWith('left'));
});

it.each([arcturn, pi])('translates one huge chunk into $id only as far as it is read', async (target) => {
  const onDiagnostic = vi.fn();
  const { readable, writable } = translateStream(inbrowserModel, target, { onDiagnostic });
  writable.getWriter().write(jsonLines([...Array(50_000).fill(hello), { kind: 'novel' }]));
  const { value } = await readable.getReader().read();
  await setImmediate();
  expect(value.length).toBeLessThan(100_000);
  expect(onDiagnostic).not.toHaveBeenCalled();
});

it('holds no more of large records than of small ones behind a stalled reader', async () => {
  const record = jsonLines([{ kind: 'text', text: 'a'.repeat(1_000_000) }]);
  const pull = vi.fn((output) => output.enqueue(record));
  const output = new ReadableStream({ pull }).pipeThrough(translateStream(inbrowserModel, arcturn));
  for (let turn = 0; turn < 50; turn++) await setImmediate();
  expect(pull.mock.calls.length).toBeLessThan(5);
  await output.cancel();
});

it.each([null, hello, new ArrayBuffer(8)])('closes the run and then refuses the chunk %o', async (chunk) => {
  const source = ReadableStream.from([jsonLines([hello]), chunk, jsonLines([usage])]);
  const { events, error } = await drain(source.pipeThrough(translateStream(inbrowserModel, inbrowserSession)));
  expect(events.map(({ kind }) => kind)).toEqual(['turn_started', 'text', 'error']);
  expect(error).toEqual(new TypeError('translateStream takes chunks that are strings or Uint8Arrays.'));
});
