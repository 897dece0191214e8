import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { defaultLimits, LimitError } from '../../../lib/limits.js';
import { SseFramer } from '../../../lib/wire/sseFramer.js';
import { seeded } from '../../support/arbitraries.js';

function framed(pieces, limits = defaultLimits) {
  const found = [];
  const note = (kind) => (text, line) => found.push([kind, text, line]);
  const sink = { record: note('record'), unframed: note('unframed'), cut: (line) => found.push(['cut', line]) };
  const framer = new SseFramer(sink, limits, 1);
  for (const piece of pieces) framer.feed(piece);
  framer.end();
  return found;
}

function split(text, cuts) {
  const edges = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((left, right) => left - right)];
  return edges.map((start, position) => text.slice(start, edges[position + 1]));
}

const names = ['data', 'data', 'data', 'event', 'id', 'retry', '', 'Data', ' data', 'database', 'events', '{"error"'];
const line = fc.oneof(
  fc.constant(''),
  fc
    .tuple(
      fc.constantFrom(...names),
      fc.constantFrom(':', ': ', ':  ', ''),
      fc.string({ unit: fc.constantFrom('a', '1', ' ', ':', '語', '\u2028', 'data:'), maxLength: 4 }),
    )
    .map((parts) => parts.join('')),
);
const body = fc
  .array(fc.tuple(line, fc.constantFrom('\n', '\n', '\r\n', '\r')), { size: 'medium' })
  .map((lines) => `${lines.flat().join('')}data: last\n\n`);

it('finds the events and the stray text that eventsource-parser finds, however the text is split', () =>
  fc.assert(
    fc.property(body, fc.array(fc.nat()), (text, cuts) => {
      const expected = [];
      let stray = '';
      createParser({
        onEvent({ data }) {
          if (stray.trim() !== '') expected.push(['unframed', stray.trim()]);
          expected.push(['record', data]);
          stray = '';
        },
        onError({ type, line }) {
          if (type === 'unknown-field') stray += `${line}\n`;
        },
      }).feed(text);
      expect(framed(split(text, cuts)).map(([kind, found]) => [kind, found])).toEqual(expected);
    }),
    seeded(2000),
  ));

it.each(['\n', '\r\n', '\r'])('gives the line on which each record begins, with %j between lines', (newline) => {
  const text = [': hi', '', 'event: a', 'data: 1', 'data: 2', 'id: 7', '', 'oops', '', 'data: 3', '', ''].join(newline);
  expect(framed([...text])).toEqual([
    ['record', '1\n2', 4],
    ['unframed', 'oops', 8],
    ['record', '3', 10],
  ]);
});

it.each(['d', 'dat', 'data', 'data:', 'data: \n', 'ev', 'event:', 'event: delta\n', 'event: delta\nda'])(
  'says that a stream which stops at %j was cut',
  (rest) => expect(framed([`data: 1\n\n${rest}`]).map(([kind]) => kind)).toEqual(['record', 'cut']),
);

it.each(['', '\n', ': ping', 'id: 4\n', 'event: ping\n\n'])('finds nothing cut in a stream that ends in %j', (rest) =>
  expect(framed([`data: 1\n\n${rest}`])).toEqual([['record', '1', 1]]),
);

it('bounds one event by the limit, and not the comments between events', () => {
  const limits = { ...defaultLimits, recordBytes: 100 };
  expect(framed(Array(5000).fill(': ping\n'), limits)).toEqual([]);
  for (const endless of ['data: 1\n', 'stray\n', 'a']) {
    expect(() => framed(Array(200).fill(endless), limits)).toThrow(LimitError);
  }
});
