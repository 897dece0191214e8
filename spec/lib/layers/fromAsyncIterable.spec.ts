import { getEventListeners, once } from 'node:events';
import { take } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { fromAsyncIterable } from '../../../lib/index.js';
import { all, deferred, idle, stalling } from './support.js';

describe('fromAsyncIterable', () => {
  it('opens nothing until subscribed, and once for each subscription', async () => {
    const source = stalling(1, 2);
    const values = fromAsyncIterable(source.open).pipe(take(2));
    expect(source.signals).toEqual([]);
    expect([await all(values), await all(values)]).toEqual([
      [1, 2],
      [1, 2],
    ]);
    expect(new Set(source.signals).size).toBe(2);
    expect(source.pulls).toBe(4);
  });

  it('aborts and returns the iterator in the tick of the unsubscription, while it waits', async () => {
    const source = stalling(1);
    const subscription = fromAsyncIterable(source.open).subscribe();
    await idle();
    subscription.unsubscribe();
    expect([source.signals[0].aborted, source.returns]).toEqual([true, 1]);
  });

  it('neither aborts a source that ended by itself, nor leaves a listener', async () => {
    const { signal } = new AbortController();
    const given = [];
    const open = async function* (own) {
      given.push(own);
      yield 1;
    };
    expect(await all(fromAsyncIterable(open, { signal }))).toEqual([1]);
    expect(given[0].aborted).toBe(false);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('passes an abort on with its reason, and lets the source have its last word though the reader is busy', async () => {
    const controller = new AbortController();
    const open = async function* (signal) {
      if (!signal.aborted) await once(signal, 'abort');
      yield signal.reason;
    };
    const values = all(fromAsyncIterable(open, { signal: controller.signal, ready: () => deferred().promise }));
    await idle();
    controller.abort('enough');
    expect(await values).toEqual(['enough']);
  });

  it('pulls nothing while `ready` is pending, nor after leaving during that wait', async () => {
    const source = stalling(1, 2, 3);
    let gate = deferred();
    const subscription = fromAsyncIterable(source.open, { ready: () => gate.promise }).subscribe(() => {
      gate = deferred();
    });
    await idle();
    expect(source.pulls).toBe(0);
    gate.resolve();
    await idle();
    expect(source.pulls).toBe(1);
    subscription.unsubscribe();
    gate.resolve();
    await idle();
    expect([source.pulls, source.returns]).toEqual([1, 1]);
  });

  it('fails, and releases the source, when `ready` rejects', async () => {
    const source = stalling(1);
    await expect(all(fromAsyncIterable(source.open, { ready: () => Promise.reject('gone') }))).rejects.toBe('gone');
    expect([source.signals[0].aborted, source.returns]).toEqual([true, 1]);
  });

  it('fails with what opening or pulling throws', async () => {
    const refuses = () => {
      throw 'closed';
    };
    const breaks = async function* () {
      yield 1;
      throw 'broken';
    };
    await expect(all(fromAsyncIterable(refuses))).rejects.toBe('closed');
    await expect(all(fromAsyncIterable(breaks))).rejects.toBe('broken');
  });

  it('leaves no unhandled rejection when a source fails as it is released', async () => {
    let released = false;
    const open = async function* (signal) {
      await once(signal, 'abort');
      released = true;
      yield await Promise.reject(signal.reason);
    };
    const subscription = fromAsyncIterable(open).subscribe();
    await idle();
    subscription.unsubscribe();
    await idle();
    expect(released).toBe(true);
  });
});
