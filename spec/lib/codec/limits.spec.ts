import { from } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { arcturn, inbrowserModel, inbrowserSession, pi } from '../../../lib/dialects/index.js';
import { defaultLimits, LimitError } from '../../../lib/index.js';
import { decode, encode, translate } from '../../../operators/index.js';
import { expectWellFormed } from '../../support/conformance.js';
import { decoded, settle, summaryOf, translated, violations, writable } from '../../support/run.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const nest = (depth, wrap, core) => times(depth, () => {}).reduce(wrap, core);
const usage = { kind: 'usage', usage: { promptTokens: 1, outputTokens: 1 } };

it('has the documented defaults', () => {
  expect(defaultLimits).toEqual({
    recordBytes: 2 ** 26,
    subagentDepth: 64,
    jsonDepth: 1000,
    open: 10_000,
    held: 100_000,
  });
});

const streams = {
  subagentDepth: [
    arcturn,
    (depth) => [
      nest(depth, (event) => ({ type: 'subagentEvent', agentId: 'a', event }), { type: 'planUpdate', plan: '' }),
    ],
  ],
  jsonDepth: [
    inbrowserModel,
    (depth) => [{ kind: 'tool_call', id: 'c', name: 'n', args: nest(depth, (inner) => [inner], 0) }],
  ],
  open: [
    arcturn,
    (count) => times(count, (blockIndex) => ({ type: 'messageStream', event: { type: 'textStart', blockIndex } })),
  ],
};

describe.each(Object.keys(streams))('%s', (limit) => {
  const [dialect, streamOf] = streams[limit];
  const read = (size, options?) => settle(from(streamOf(size)).pipe(decode(dialect, options)));

  it('is reached without an error', () => {
    expect(read(defaultLimits[limit]).completed).toBe(true);
  });

  it.each([1, 100_000])(
    'fails the stream %i past it, even when invalid events are skipped, with its runs closed',
    (past) => {
      const { values, error } = read(defaultLimits[limit] + past, { onInvalid: 'skip' });
      expect(error).toBeInstanceOf(LimitError);
      expect(error).toMatchObject({ limit, message: expect.stringContaining(`"${limit}"`) });
      expectWellFormed(values);
    },
  );

  it('can be adjusted', () => {
    expect(read(6, { limits: { [limit]: 6 } }).completed).toBe(true);
    expect(read(7, { limits: { [limit]: 6 } }).error).toMatchObject({ limit });
  });
});

it('refuses arguments that hold themselves', () => {
  const args = {};
  args.self = args;
  const { error } = settle(from([{ kind: 'tool_call', id: 'c', name: 'n', args }]).pipe(decode(inbrowserModel)));
  expect(error).toMatchObject({ limit: 'jsonDepth' });
});

it('bounds the runs that are open at once', () => {
  const starts = times(4, (index) => ({ type: 'run.start', run: `r${index}` }));
  const { values, error } = settle(from(starts).pipe(encode(inbrowserSession, { limits: { open: 3 } })));
  expect(error).toMatchObject({ limit: 'open' });
  expect(violations(inbrowserSession, values)).toEqual([]);
});

it('merges the deltas of a run that waits for its turn, and bounds the rest', () => {
  const waiting = (events) => [{ type: 'run.start', run: 'first' }, { type: 'run.start', run: 'second' }, ...events];
  const write = (events) => settle(from(waiting(events)).pipe(encode(inbrowserSession, { limits: { held: 10 } })));
  const deltas = write(times(1000, () => ({ type: 'text.delta', run: 'second', id: 't', text: 'a' })));
  expect(summaryOf(inbrowserSession, deltas.values).text).toBe('a'.repeat(1000));
  expect(write(times(11, () => ({ type: 'custom', run: 'second', name: 'n' }))).error).toMatchObject({ limit: 'held' });
});

it('counts what is open, and not what has been', () => {
  const runs = times(300, () => [{ kind: 'text', text: 'a' }, { kind: 'tool_call', id: 'c', name: 'n' }, usage]).flat();
  for (const target of writable) {
    const output = translated(inbrowserModel, target, runs, { limits: { open: 2, held: 2 } });
    expect(summaryOf(target, output).text).toHaveLength(300);
  }
});

it.each([{ depth: 1 }, { open: -1 }, { open: Number.NaN }])('refuses the setting %o', (limits) => {
  expect(settle(from([]).pipe(translate(pi, arcturn, { limits }))).error).toBeInstanceOf(RangeError);
});

describe('__proto__', () => {
  const args = JSON.parse('{"__proto__":{"polluted":true}}');

  it.each(writable)('is ordinary data as a key, an id and a name, into $id', (target) => {
    const stream = [{ kind: 'tool_call', id: '__proto__', name: '__proto__', args }, usage];
    const [tool] = summaryOf(target, translated(inbrowserModel, target, stream)).tools;
    expect(JSON.stringify(tool)).toBe(JSON.stringify({ id: '__proto__', name: '__proto__', args, isError: null }));
    expect({}.polluted).toBeUndefined();
  });

  it.each(['__proto__', 'constructor', 'toString'])('%s is an unknown event type, at any level', (type) => {
    const stream = [
      { type },
      { type: 'messageStream', event: { type } },
      { type: 'subagentEvent', agentId: type, event: { type } },
    ];
    expect(decoded(arcturn, stream).filter((event) => event.type === 'native')).toHaveLength(3);
  });

  it('comes back as an unknown field', () => {
    const event = JSON.parse('{"__proto__":{"a":1},"kind":"text","text":"Hi"}');
    expect(JSON.stringify(translated(inbrowserModel, inbrowserModel, [event, usage])[0])).toBe(JSON.stringify(event));
  });
});
