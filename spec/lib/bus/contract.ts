import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { BusTimeoutError, BusValidationError, createBus, HandlerError, NoHandlerError } from '../../../lib/index.js';
import { approval, delta, ids, record } from './support.js';

const namespaces = {
  app: { note: z.object({ text: z.string() }), ask: { request: z.object({ id: z.string() }), response: z.string() } },
  'app:child': { note: z.object({ text: z.string() }) },
};
const texts = (events) => events.map(({ payload }) => payload.text);
const subjects = (events) => events.map(({ subject }) => subject);
const never = () => new Promise(() => {});

/**
 * What a bus does on any transport. `createNetwork` is called for each spec, and gives (or resolves to):
 * - `connect()`: the transport of one more process;
 * - `settle()`: resolves once everything sent so far, and whatever that set off, has taken effect everywhere;
 * - `close()`, if there is anything to release.
 */
export function busContract(name, createNetwork) {
  describe(`a bus on ${name}`, () => {
    let [network, here, there, errors] = [];

    beforeEach(async () => {
      network = await createNetwork();
      errors = [];
      const onError = (error, source) => errors.push({ error, ...source });
      here = createBus({ namespaces, onError, transport: await network.connect() });
      there = createBus({ namespaces, onError, transport: await network.connect() });
    });
    afterEach(() => network.close?.());

    /** Emits from `here` once the subscriptions are in place, and waits for delivery. */
    async function emit(...events) {
      await network.settle();
      for (const [subject, payload] of events) here.emit(subject, payload);
      await network.settle();
    }
    const say = (...words) => emit(...words.map((word) => ['agent.message_delta', delta(word)]));
    async function ask(id = 'x', options?) {
      await network.settle();
      return here.request('app.ask', { id }, options);
    }

    describe('events', () => {
      it('reach every process once and in order, with their unknown fields', async () => {
        const heard = [here, there].map((bus) => record(bus.on('agent.message_delta')));
        const payloads = Array.from({ length: 50 }, (_, index) => delta(`${index}`, { newer: [index] }));
        await emit(...payloads.map((payload) => ['agent.message_delta', payload]));
        const expected = payloads.map((payload) => ({ subject: 'agent.message_delta', payload }));
        expect(heard).toEqual([expected, expected]);
      });

      it('are heard from the moment of subscribing until that of unsubscribing', async () => {
        await say('early');
        const heard = [];
        const subscription = here.on('agent.message_delta').subscribe((event) => heard.push(event));
        here.emit('agent.message_delta', delta('now'));
        await network.settle();
        subscription.unsubscribe();
        await say('late');
        expect(texts(heard)).toEqual(['now']);
      });

      it('match a trailing wildcard at any depth, by whole segments', async () => {
        const patterns = ['*', 'agent.*', 'agent.tool.*', 'agent.message', 'app.*', 'app:*'];
        const heard = patterns.map((pattern) => record(there.on(pattern)));
        await emit(
          ['agent.tool.use', { ...ids, toolCallId: 'c', toolName: 't' }],
          ['agent.message_delta', delta('x')],
          ['app.note', { text: 'x' }],
          ['app:child.note', { text: 'x' }],
        );
        expect(heard.map(subjects)).toEqual([
          ['agent.tool.use', 'agent.message_delta', 'app.note', 'app:child.note'],
          ['agent.tool.use', 'agent.message_delta'],
          ['agent.tool.use'],
          [],
          ['app.note'],
          ['app:child.note'],
        ]);
      });

      it('are filtered by ids that hold any characters', async () => {
        const names = ['a', 'a.b', '*', '>', 'a b\r\n', '', 'é😀'];
        const heard = names.map((agentId) => record(there.on('agent.*', { filter: { agentId } })));
        await emit(...names.map((agentId) => ['agent.message_delta', delta(agentId, { agentId })]));
        expect(heard.map(texts)).toEqual(names.map((agentId) => [agentId]));
      });

      it('keep one order for everyone when a subscriber emits', async () => {
        const before = record(there.on('*'));
        there
          .on('agent.message_delta')
          .subscribe(({ payload }) => there.emit('app.note', { text: `re ${payload.text}` }));
        const after = record(there.on('agent.message_delta'));
        there.on('app.note').subscribe((event) => after.push(event));
        await say('one');
        expect([texts(before), texts(after)]).toEqual([
          ['one', 're one'],
          ['one', 're one'],
        ]);
      });

      it("send a subscriber's throw to the hook, and go on reaching it and the others", async () => {
        const error = new Error('broken');
        there.on('agent.*').subscribe(() => {
          throw error;
        });
        const heard = record(there.on('agent.*'));
        await say('one', 'two');
        expect(texts(heard)).toEqual(['one', 'two']);
        expect(errors).toEqual([1, 2].map(() => ({ error, pattern: 'agent.*' })));
      });

      it('are checked on arrival, as the sender may have other schemas', async () => {
        const other = { app: { note: z.object({ text: z.number() }), secret: z.object({}) } };
        const stranger = createBus({ namespaces: other, transport: await network.connect() });
        const heard = record(there.on('app.*'));
        await network.settle();
        stranger.emit('app.note', { text: 1 });
        stranger.emit('app.secret', {});
        await emit(['app.note', { text: 'fine' }]);
        expect(texts(heard)).toEqual(['fine']);
        expect(errors).toEqual([{ error: expect.any(BusValidationError), pattern: 'app.*' }]);
      });
    });

    describe('requests', () => {
      it('get their own answers when many are out at once', async () => {
        there.handle('app.ask', async ({ payload }) => `re ${payload.id}`);
        await network.settle();
        const names = Array.from({ length: 20 }, (_, index) => `${index}`);
        const answers = await Promise.all(names.map((id) => here.request('app.ask', { id })));
        expect(answers).toEqual(names.map((id) => `re ${id}`));
      });

      it('go to one handler at a time, by priority, until one answers', async () => {
        const asked = [];
        const handler = (label, answer?) => () => {
          asked.push(label);
          return answer;
        };
        here.handle('app.ask', handler('lowest', 'no'), { priority: -1 });
        there.handle('app.ask', handler('first equal'));
        there.handle('app.ask', handler('second equal', ''));
        here.handle('app.ask', handler('high'), { priority: 1.5 });
        there.handle('app.ask', handler('highest'), { priority: 10 });
        expect(await ask()).toBe('');
        expect(asked).toEqual(['highest', 'high', 'first equal', 'second equal']);
      });

      it('find the one process whose filter matches', async () => {
        here.handle('app.ask', () => 'here', { filter: { id: 'a.*' } });
        there.handle('app.ask', () => 'there', { filter: { id: 'a.b' } });
        expect([await ask('a.*'), await ask('a.b')]).toEqual(['here', 'there']);
        await expect(ask('a.c')).rejects.toThrow(NoHandlerError);
      });

      it('have no handler once it is removed, whoever listens to events', async () => {
        const heard = record(there.on('*'));
        const remove = there.handle('app.ask', () => 'yes');
        expect(await ask()).toBe('yes');
        remove();
        await expect(ask()).rejects.toMatchObject({ name: 'NoHandlerError', subject: 'app.ask' });
        expect(heard).toEqual([]);
      });

      it('arrive after the events sent before them', async () => {
        const heard = record(there.on('app.note'));
        there.handle('app.ask', () => texts(heard).join());
        await network.settle();
        for (const text of ['one', 'two']) here.emit('app.note', { text });
        expect(await here.request('app.ask', { id: 'x' })).toBe('one,two');
      });

      it('can be made by a handler, back to the process that is waiting', async () => {
        here.handle('app.ask', () => 'inner', { filter: { id: 'inner' } });
        there.handle('app.ask', () => there.request('app.ask', { id: 'inner' }), { filter: { id: 'outer' } });
        expect(await ask('outer')).toBe('inner');
      });

      it('stop at a handler that throws', async () => {
        const lower = vi.fn();
        there.handle('app.ask', () => Promise.reject(new Error('no disk')));
        there.handle('app.ask', lower, { priority: -1 });
        const error = await ask().catch((thrown) => thrown);
        expect(error).toBeInstanceOf(HandlerError);
        expect([error.message, error.cause.message]).toEqual(['app.ask: the handler failed. no disk', 'no disk']);
        expect(lower).not.toHaveBeenCalled();
      });

      it('refuse an answer that does not fit', async () => {
        there.handle('app.ask', () => 42);
        await expect(ask()).rejects.toMatchObject({ name: 'BusValidationError', field: 'response' });
      });

      it('time out, and tell the handler', async () => {
        const signals = [];
        there.handle('app.ask', ({ signal }) => {
          signals.push(signal);
          return never();
        });
        await expect(ask('x', { timeout: 100 })).rejects.toThrow(BusTimeoutError);
        await vi.waitFor(() => expect(signals[0].aborted).toBe(true));
      });

      it('reject with the reason of an abort, tell the handler, and ask no other', async () => {
        const [controller, reason, lower] = [new AbortController(), new Error('stop'), vi.fn()];
        const told = new Promise((resolve) => {
          there.handle('app.ask', async ({ signal }) => {
            await new Promise((aborted) => {
              signal.addEventListener('abort', aborted);
              controller.abort(reason);
            });
            resolve(undefined);
          });
        });
        there.handle('app.ask', lower, { priority: -1 });
        await expect(ask('x', { signal: controller.signal })).rejects.toBe(reason);
        await told;
        await network.settle();
        expect(lower).not.toHaveBeenCalled();
      });

      it('let a model change proceed and deny a tool when nobody answers', async () => {
        there.handle('agent.toolApprove', () => undefined);
        await network.settle();
        const change = { agentId: 'a', currentModel: 'x', nextModel: 'y' };
        expect(await here.request('agent.validateModelChange', change)).toEqual({ proceed: true });
        expect(await here.request('agent.toolApprove', approval)).toMatchObject({ action: 'deny' });
      });
    });
  });
}
