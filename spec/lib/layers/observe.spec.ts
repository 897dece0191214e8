import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { observeModel, observeSession, observeStrategy } from '../../../lib/index.js';
import { all, idle, kinds, stalling } from './support.js';

const cancelled = { kind: 'error', message: 'aborted' };
const usage = { kind: 'usage', usage: { promptTokens: 1, outputTokens: 2 } };

describe.each([
  ['observeModel', observeModel, 'chat'],
  ['observeStrategy', observeStrategy, 'run'],
  ['observeSession', observeSession, 'submit'],
])('%s', (_, observe, method) => {
  const text = { kind: 'text' };

  /** Aborts at the first event; `after` is what the source then does. */
  function abortedWith(after) {
    const controller = new AbortController();
    const source = {
      async *[method](_input, signal) {
        yield text;
        setImmediate(() => controller.abort());
        await once(signal, 'abort');
        yield* after();
      },
    };
    return all(observe(source, 'input', { signal: controller.signal }));
  }

  it('calls the method on its object with the input, for each subscription', async () => {
    const source = {
      calls: 0,
      async *[method](input) {
        yield { kind: 'text', input, call: ++this.calls };
      },
    };
    const events = observe(source, 'input');
    expect(source.calls).toBe(0);
    await all(events);
    expect(await all(events)).toEqual([{ kind: 'text', input: 'input', call: 2 }]);
  });

  it('aborts and returns the iterator at once when unsubscribed', async () => {
    const source = stalling(text);
    const subscription = observe({ [method]: (_, signal) => source.open(signal) }, 'input').subscribe();
    await idle();
    subscription.unsubscribe();
    expect([source.signals[0].aborted, source.returns]).toEqual([true, 1]);
  });

  it.each([
    ['goes silent', () => []],
    ['says completed', () => [{ kind: 'completed' }]],
    ['gives an error of its own', () => [{ kind: 'error', message: 'This operation was aborted' }]],
    ['throws', () => JSON.parse('')],
  ])('ends as cancelled when an aborted source %s', async (_, after) => {
    expect(await abortedWith(after)).toEqual([text, cancelled]);
  });

  it('fails with a source that throws unprovoked', async () => {
    const source = { [method]: () => JSON.parse('') };
    await expect(all(observe(source, 'input', { signal: new AbortController().signal }))).rejects.toThrow(SyntaxError);
  });
});

describe('after an abort', () => {
  it('a model that ignores it is not waited for, and one is not even called', async () => {
    const source = stalling();
    const client = { chat: (_, signal) => source.open(signal) };
    const controller = new AbortController();
    const events = all(observeModel(client, {}, controller));
    controller.abort();
    expect(await events).toEqual([cancelled]);
    expect(await all(observeModel(client, {}, controller))).toEqual([cancelled]);
    expect([source.signals.length, source.returns]).toEqual([1, 1]);
  });

  it('a model call that had ended keeps its one ending', async () => {
    const controller = new AbortController();
    const events = all(observeModel({ chat: (_, signal) => stalling(usage).open(signal) }, {}, controller));
    await idle();
    controller.abort();
    expect(await events).toEqual([usage]);
  });

  it("a session's last results come through, and the error has its turn", async () => {
    const controller = new AbortController();
    const session = {
      async *submit() {
        yield { kind: 'turn_started', turnId: 't' };
        controller.abort();
        yield* [{ kind: 'tool_finished' }, { kind: 'completed' }];
      },
    };
    const events = await all(observeSession(session, 'Hi', controller));
    expect(kinds(events)).toEqual(['turn_started', 'tool_finished', 'error']);
    expect(events[2]).toEqual({ ...cancelled, turnId: 't' });
  });
});
