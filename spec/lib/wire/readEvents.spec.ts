import { Readable } from 'node:stream';
import fc from 'fast-check';
import { lastValueFrom, take, toArray } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { inbrowserModel } from '../../../lib/dialects/index.js';
import { ControlRecord, DecodeError, LimitError, readEvents } from '../../../lib/index.js';
import { decode } from '../../../operators/index.js';
import { seeded } from '../../support/arbitraries.js';
import { collect, decoded, settle, summaryOf } from '../../support/run.js';

const events = [
  { kind: 'text', text: 'Fjord \u2028 語 🌊 "quoted" \\' },
  { kind: 'tool_call', id: 'c1', name: 'look', args: { at: ['}', ']', '\n', 'data: x'] } },
  { kind: 'usage', usage: { promptTokens: 3, outputTokens: 4 } },
];
const lines = events.map((event) => JSON.stringify(event));
const bytesOf = (text) => new TextEncoder().encode(text);
const all = (source, options?) => lastValueFrom(readEvents(source, options).pipe(toArray()));
const control = (details) => new ControlRecord(details);

async function* chunksOf(bytes, cuts) {
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((left, right) => left - right), bytes.length];
  for (const [position, end] of edges.slice(1).entries()) yield bytes.subarray(edges[position], end);
}

const framings = {
  'JSON Lines': `${lines.join('\n')}\n`,
  'JSON Lines with no last newline': lines.join('\n'),
  'JSON Lines with blank lines and padding': `\n\n  ${lines.join(' \n\t\n')}\n\n`,
  SSE: lines.map((line) => `data: ${line}\n\n`).join(''),
  'SSE with no space, names, ids and comments': `: hi\n\n${lines.map((line) => `event: e\nid: 1\n:c\ndata:${line}\n\n`).join('')}`,
  'SSE with data over several lines': events
    .map((event) =>
      `${JSON.stringify(event, null, 1).replace(/^/gm, 'data: ')}\n\n`.replaceAll('\u2028data: ', '\u2028'),
    )
    .join(''),
  'SSE with no last blank line': lines.map((line) => `data: ${line}`).join('\n\n'),
  'an array': `[${lines.join(',')}]`,
  'a pretty array': `${JSON.stringify(events, null, 2)}\n`,
  'pretty objects, as jq prints them': events.map((event) => JSON.stringify(event, null, 2)).join('\n'),
};

describe.each(Object.entries(framings))('%s', (_, text) => {
  const savings = { plain: text, CRLF: text.replaceAll('\n', '\r\n'), BOM: `\ufeff${text}` };

  it.each(Object.entries(savings))('reads the same, saved %s, as a string or as bytes', (_, saved) => {
    expect(collect(readEvents(saved))).toEqual(events);
    expect(collect(readEvents(bytesOf(saved)))).toEqual(events);
  });

  it('reads the same a byte at a time', async () => {
    const bytes = bytesOf(`\ufeff${savings.CRLF}`);
    expect(await all(chunksOf(bytes, [...bytes.keys()]))).toEqual(events);
  });

  it('reads the same however the bytes are split', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.nat()), async (cuts) => {
        expect(await all(chunksOf(bytesOf(text), cuts))).toEqual(events);
      }),
      seeded(30),
    ));

  it('gives the whole records before a cut at any byte, and never a success or an error', () => {
    const bytes = bytesOf(text);
    for (let length = 0; length < bytesOf(text.slice(0, text.lastIndexOf('}'))).length; length++) {
      const records = collect(readEvents(bytes.subarray(0, length)));
      const whole = records.filter((record) => !(record instanceof ControlRecord));
      expect(whole).toEqual(events.slice(0, whole.length));
      expect(summaryOf(inbrowserModel, records).outcome).toBe('truncated');
    }
  });
});

it('reads SSE whose lines end in a lone carriage return', () => {
  expect(collect(readEvents(framings.SSE.replaceAll('\n', '\r')))).toEqual(events);
});

describe('what is not an event', () => {
  it('takes half a record after a finished run as the truncation of the next', () => {
    const records = collect(readEvents(`${lines.join('\n')}\n{"kind":"te`));
    expect(records.at(-1)).toEqual(control({ kind: 'cut' }));
    expect(summaryOf(inbrowserModel, records).outcome).toBe('truncated');
  });

  it('takes an array that never closes as cut', () => {
    expect(collect(readEvents(`[${lines.join(',')}`))).toEqual([...events, control({ kind: 'cut' })]);
  });

  it('fails at half a record in the middle, naming its line, and keeps what came before', () => {
    const { values, error } = settle(readEvents(`${lines[0]}\n\n{"kind":\n${lines[2]}`).pipe(decode(inbrowserModel)));
    expect(error).toBeInstanceOf(DecodeError);
    expect(error).toMatchObject({ code: 'invalid-json', index: 1, message: expect.stringContaining('line 3') });
    expect(values).toContainEqual(expect.objectContaining({ text: events[0].text }));
    expect(values.at(-1)).toMatchObject({ type: 'run.end', outcome: 'error' });
  });

  it('passes on the done marker', () => {
    expect(collect(readEvents(`data: ${lines[0]}\n\ndata: [DONE]\n\n`))).toEqual([
      events[0],
      control({ kind: 'done' }),
    ]);
  });

  it('fails the run at an error object outside any SSE event', () => {
    const body = `data: ${lines[0]}\n\n{\n  "error": {"code": 503, "message": "Overloaded"}\n}\n`;
    const last = decoded(inbrowserModel, collect(readEvents(body))).at(-1);
    expect(last).toMatchObject({ outcome: 'error', error: { message: 'Overloaded', code: '503' } });
  });

  it('cannot be forged by a record', () => {
    const [record] = collect(readEvents('{"control":{"kind":"cut"}}'));
    expect(record).not.toBeInstanceOf(ControlRecord);
  });

  it.each([
    ['{"error":{"message":"Bad key","code":"auth"}}', { message: 'Bad key', code: 'auth' }],
    ['{"message":"Slow down"}', { message: 'Slow down', code: '429' }],
    ['<h1>Too many</h1>', { message: 'HTTP 429 <h1>Too many</h1>', code: '429' }],
    [null, { message: 'HTTP 429', code: '429' }],
  ])('makes a failed run of an HTTP error with the body %s', async (body, error) => {
    const records = await all(new Response(body, { status: 429 }));
    expect(decoded(inbrowserModel, records)).toMatchObject([{ type: 'run.start' }, { outcome: 'error', error }]);
  });
});

describe('sources', () => {
  const text = framings.SSE;
  const sources = {
    'an ArrayBuffer': () => bytesOf(text).buffer,
    'a Response': () => new Response(text),
    'a ReadableStream': () => new Response(text).body,
    'a Node stream': () => Readable.from([Buffer.from(text)]),
    'an iterable of strings': () => Readable.from([text.slice(0, 9), text.slice(9)]),
    "an SDK's iterator of events": () => Readable.from(events),
  };
  it.each(Object.keys(sources))('reads %s', async (name) => {
    expect(await all(sources[name]())).toEqual(events);
  });

  it('cancels a stream that is waiting for more, on unsubscription', async () => {
    const cancel = vi.fn();
    const stream = new ReadableStream({ start: (controller) => controller.enqueue(`${lines[0]}\n`), cancel });
    await lastValueFrom(readEvents(stream).pipe(take(1)));
    expect(cancel).toHaveBeenCalledOnce();
  });

  it("gives what arrived before the source failed, and then the source's error", async () => {
    const reset = new Error('Connection reset');
    async function* failing() {
      yield `${lines[0]}\n${lines[1]}`;
      throw reset;
    }
    const seen = [];
    await expect(readEvents(failing()).forEach((record) => void seen.push(record))).rejects.toBe(reset);
    expect(seen).toEqual(events.slice(0, 2));
  });

  it.each([[undefined], [42], [Promise.resolve('')]])('names the fault when given %s', (source) => {
    expect(settle(readEvents(source)).error.message).toMatch(/^readEvents takes/);
  });
});

describe.each([
  ['JSON Lines', (record) => `${record}\r\n`],
  ['SSE', (record) => `event: e\ndata: ${record}\n\n`],
  ['an array', (record) => `[${record}]`],
])('limits in %s', (_, frame) => {
  const read = (record, limits?) => settle(readEvents(frame(record), { limits }));

  it('counts the bytes of a record', () => {
    const record = `{"a":"${'語'.repeat(10)}"}`;
    expect(read(record, { recordBytes: 38 }).completed).toBe(true);
    expect(read(record, { recordBytes: 37 }).error).toMatchObject({ name: 'LimitError', limit: 'recordBytes' });
  });

  it('counts levels of nesting, and not brackets in strings', () => {
    const nested = (depth) => `{"s":"${'['.repeat(3000)}","a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
    expect(read(nested(1000)).completed).toBe(true);
    expect(read(nested(1001)).error).toMatchObject({ limit: 'jsonDepth' });
    expect(read(nested(1_000_000)).error).toMatchObject({ limit: 'jsonDepth' });
  });

  it('stops reading a record that never ends', async () => {
    let pulled = 0;
    async function* endless() {
      yield frame('{"a":"#').split('#')[0];
      for (; ; pulled++) yield 'x'.repeat(1000);
    }
    await expect(all(endless(), { limits: { recordBytes: 10_000 } })).rejects.toBeInstanceOf(LimitError);
    expect(pulled).toBeLessThan(20);
  });
});
