import { concat, finalize, from, map, NEVER, of, range, Subject, throwError } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { fromAsyncIterable, LimitError, toAsyncIterable } from '../../../lib/index.js';
import { drain, idle, stalling } from './support.js';

const delta = (id, text, more?) => ({ type: 'text.delta', run: 'r', id, text, ...more });
const iterate = (...args) => toAsyncIterable(...args)[Symbol.asyncIterator]();

describe('toAsyncIterable', () => {
  it('subscribes at the first pull, once for each iteration', async () => {
    const subject = new Subject();
    const iterator = iterate(subject);
    expect(subject.observed).toBe(false);
    iterator.next();
    expect(subject.observed).toBe(true);
    const twice = toAsyncIterable(of(1, undefined, 3));
    expect([...(await drain(twice)), ...(await drain(twice))]).toEqual([1, undefined, 3, 1, undefined, 3]);
  });

  it('throws a failure after the events that came before it, and only once', async () => {
    const failing = throwError(() => 'broken');
    const iterator = iterate(concat(of(1, 2), failing));
    const values = await drain(iterator);
    expect([values, values.error]).toEqual([[1, 2], 'broken']);
    expect(await iterator.next()).toEqual({ done: true });
  });

  it('unsubscribes at once on return, and ends the pulls that wait', async () => {
    const subject = new Subject();
    const iterator = iterate(subject);
    const pulls = [iterator.next(), iterator.next()];
    subject.next(1);
    iterator.return();
    expect(subject.observed).toBe(false);
    expect(await Promise.all(pulls)).toEqual([{ done: false, value: 1 }, { done: true }]);
  });

  it('never subscribes after a return', async () => {
    const subject = new Subject();
    const iterator = iterate(subject);
    await iterator.return();
    expect([await iterator.next(), subject.observed]).toEqual([{ done: true }, false]);
  });

  it('pulls from a source that takes `ready` only what is asked for', async () => {
    const source = stalling(1, 2, 3, 4);
    const iterator = iterate((ready) => fromAsyncIterable(source.open, { ready }));
    for (const count of [1, 2, 3]) {
      await iterator.next();
      await idle();
      expect(source.pulls).toBe(count);
    }
    await iterator.return();
    expect([source.signals[0].aborted, source.returns]).toEqual([true, 1]);
  });

  it('keeps a short burst of deltas as it came', async () => {
    const events = Array.from({ length: 500 }, (_, index) => delta('a', `${index}`));
    expect(await drain(toAsyncIterable(from(events)))).toEqual(events);
  });

  it.each([
    ['text', (text) => delta('a', text)],
    ['text', (text) => ({ kind: 'thinking', text })],
    ['chunk', (chunk) => ({ kind: 'text', turnId: 't', chunk })],
  ])('merges a long burst, and loses none of its %s', async (field, make) => {
    const pieces = Array.from({ length: 150_000 }, (_, index) => `${index} `);
    const events = await drain(toAsyncIterable(from(pieces).pipe(map(make))));
    expect(events.length).toBeLessThan(1_100);
    expect(events.map((event) => event[field]).join('') === pieces.join('')).toBe(true);
  });

  it('merges only neighbours that differ in nothing but text and time, and changes none of them', async () => {
    const extra = { dialect: 'x' };
    const events = [
      'first',
      delta('a', '1', { at: 1 }),
      delta('a', '2', { at: 2 }),
      delta('b', '3'),
      delta('b', '4', { type: 'reasoning.delta' }),
      delta('a', '5', { extra }),
      delta('a', '6'),
      { type: 'notice', text: '7' },
      { type: 'notice', text: '8' },
    ].map(Object.freeze);
    const read = await drain(toAsyncIterable(from(events), { limits: { held: 10 } }));
    expect(read).toEqual(['first', delta('a', '12', { at: 1 }), ...events.slice(3)]);
  });

  it('merges the deltas that `deltaField` names', async () => {
    const tokens = from('abcd').pipe(map((token) => ({ token })));
    const read = await drain(toAsyncIterable(tokens, { limits: { held: 1 }, deltaField: () => 'token' }));
    expect(read).toEqual([{ token: 'a' }, { token: 'bcd' }]);
  });

  it('stops even an endless synchronous source when full, and throws after all that it holds', async () => {
    let released = false;
    const endless = range(0, Number.MAX_SAFE_INTEGER).pipe(
      finalize(() => {
        released = true;
      }),
    );
    const read = await drain(toAsyncIterable(endless, { limits: { held: 3 } }));
    expect([read, released]).toEqual([[0, 1, 2, 3], true]);
    expect(read.error).toBeInstanceOf(LimitError);
    expect(read.error.limit).toBe('held');
  });

  it('bounds merged text too', async () => {
    const endless = concat(range(0, 1e9).pipe(map(() => delta('a', 'xx'))), NEVER);
    const read = await drain(toAsyncIterable(endless, { limits: { held: 5, recordBytes: 6 } }));
    expect([read.map(({ text }) => text), read.error.limit]).toEqual([['xx', 'xxxxxxxx'], 'recordBytes']);
  });
});
