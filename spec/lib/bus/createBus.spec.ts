import { getEventListeners } from 'node:events';
import { defer, finalize, firstValueFrom, map, Subject, take, takeUntil } from 'rxjs';
import { afterEach, describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { eventSubjects, requestSubjects } from '../../../lib/dialects/makaio/schema.js';
import { BusValidationError, createBus, inProcessTransport } from '../../../lib/index.js';
import { approval, delta, ids, nextTask, record } from './support.js';

const error = new Error('broken');
const fail = () => {
  throw error;
};

function watchedBus(options?) {
  const errors = [];
  return { bus: createBus({ onError: (thrown) => errors.push(thrown), ...options }), errors };
}

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

describe('subjects', () => {
  it('are all 30 checked, in production too', async () => {
    vi.stubEnv('NODE_ENV', 'production');
    const bus = createBus();
    expect(eventSubjects.length + requestSubjects.length).toBe(30);
    for (const { shape } of eventSubjects)
      expect(() => bus.emit(shape.subject.def.values[0], {})).toThrow(BusValidationError);
    for (const { shape } of requestSubjects) {
      await expect(bus.request(shape.subject.def.values[0], {})).rejects.toThrow(BusValidationError);
    }
  });

  it('name the faulty field, and deliver nothing', () => {
    const bus = createBus();
    const heard = record(bus.on('*'));
    expect(() => bus.emit('agent.message_delta', delta(1))).toThrow('agent.message_delta: payload.text is not valid');
    expect(heard).toEqual([]);
  });

  it.each([
    [(bus) => bus.emit('agent.mesage', ids), 'not a subject of this bus'],
    [(bus) => bus.emit('constructor', ids), 'not a subject of this bus'],
    [(bus) => bus.emit('agent.toolApprove', approval), 'is a request'],
    [(bus) => bus.on('agent.toolApprove'), 'is a request'],
    [(bus) => bus.handle('agent.idle', fail), 'is an event'],
    [(bus) => bus.on('agent.*.use'), 'whole last segment'],
    [(bus) => bus.on('agent.tool*'), 'whole last segment'],
    [(bus) => bus.on('agnet.*'), 'no event subject'],
    [(bus) => bus.on('*', { filter: { agentId: undefined } }), 'The filter on "agentId"'],
    [(bus) => bus.on('*', { filter: { agentId: { $ne: undefined } } }), 'The filter on "agentId"'],
    [(bus) => bus.on('*', { filter: { agentId: { $like: 'a' } } }), '$startsWith'],
    [(bus) => bus.handle('agent.toolApprove', fail, { priority: Number.NaN }), 'finite number'],
    [() => createBus({ timeout: -1 }), 'A timeout is'],
    [() => createBus({ namespaces: { agent: { idle: z.object({}) } } }), 'defined twice'],
    [() => createBus({ namespaces: { app: { 'a b': z.object({}) } } }), 'must be letters'],
    [() => createBus({ namespaces: { app: { ask: { request: z.object({}) } } } }), 'needs a zod schema'],
  ])('explain the mistake in %s', (mistake, message) => {
    expect(() => mistake(createBus())).toThrow(message);
  });
});

describe('filters', () => {
  it.each([
    [{ toolName: 'read' }, ['read']],
    [{ toolName: { $in: ['read', 'bash'] } }, ['read', 'bash']],
    [{ toolName: { $ne: 'read' } }, ['write', 'bash']],
    [{ 'args.path': { $exists: false } }, ['bash']],
    [{ 'args.path': { $startsWith: '/src', $endsWith: '.ts' } }, ['read']],
    [{ 'args.path': { $exists: true }, toolName: { $ne: 'read' } }, ['write']],
    [{ 'args.constructor': { $exists: true } }, []],
  ])('%j', (filter, expected) => {
    const bus = createBus();
    const heard = record(bus.on('agent.tool.use', { filter }));
    const calls = { read: { path: '/src/a.ts' }, write: { path: '/src/a.md' }, bash: undefined };
    for (const [toolName, args] of Object.entries(calls)) {
      bus.emit('agent.tool.use', { ...ids, toolCallId: 'c', toolName, args });
    }
    expect(heard.map(({ payload }) => payload.toolName)).toEqual(expected);
  });
});

describe('a failing subscriber', () => {
  it.each([
    ['an observer', (events) => events.subscribe({ next: fail })],
    ['an async callback', (events) => events.subscribe(async () => fail())],
    ['a callback behind operators', (events) => events.pipe(take(5)).pipe(map(String)).subscribe(fail)],
    ['an operator', (events) => events.pipe(map(fail)).subscribe()],
    ['a completion callback', (events) => events.pipe(take(1)).subscribe({ complete: fail })],
  ])('reaches the hook from %s', async (_, subscribe) => {
    const { bus, errors } = watchedBus();
    subscribe(bus.on('agent.idle'));
    bus.emit('agent.idle', ids);
    await nextTask();
    expect(errors).toEqual([error]);
  });

  it.each([
    ['a pipe that fails', (events) => events.pipe(map(fail), finalize(fail))],
    ['a pipe that completes', (events) => events.pipe(take(1), finalize(fail))],
    ['another Observable over it', (events) => defer(() => events).pipe(map(fail), finalize(fail))],
  ])('reaches the hook, and not the emitter, from the teardown of %s', (_, build) => {
    const { bus, errors } = watchedBus();
    build(bus.on('agent.idle')).subscribe({ error() {} });
    const heard = record(bus.on('agent.idle'));
    bus.emit('agent.idle', ids);
    expect([heard.length, errors]).toMatchObject([1, [{ errors: [error] }]]);
  });

  it('leaves no unhandled rejection when the hook rejects', async () => {
    const unhandled = vi.fn();
    process.once('unhandledRejection', unhandled);
    const bus = createBus({ onError: async () => fail() });
    bus.on('agent.idle').subscribe(fail);
    bus.emit('agent.idle', ids);
    await nextTask();
    process.off('unhandledRejection', unhandled);
    expect(unhandled).not.toHaveBeenCalled();
  });

  it.each([undefined, fail])('disturbs nobody when the hook is %s', (onError) => {
    vi.useFakeTimers();
    const bus = createBus({ onError });
    bus.on('agent.idle').subscribe(fail);
    const heard = record(bus.on('agent.idle'));
    bus.emit('agent.idle', ids);
    expect([heard.length, vi.getTimerCount()]).toEqual([1, 0]);
  });
});

describe('in one process', () => {
  it('does not give an event to one who subscribes during it, or who has left', () => {
    const bus = createBus();
    const [late, left] = [vi.fn(), vi.fn()];
    bus.on('agent.idle').subscribe(() => {
      bus.on('agent.idle').subscribe(late);
      leaving.unsubscribe();
    });
    const leaving = bus.on('agent.idle').subscribe(left);
    bus.emit('agent.idle', ids);
    expect([late.mock.calls, left.mock.calls]).toEqual([[], []]);
  });

  it('calls a subscriber no more once it has completed, though it emits as it does', () => {
    const [bus, stop, next] = [createBus(), new Subject(), vi.fn()];
    const complete = vi.fn().mockImplementationOnce(() => {
      bus.emit('agent.idle', ids);
      stop.next();
    });
    bus.on('agent.idle').pipe(takeUntil(stop)).subscribe({ next, complete });
    stop.next();
    expect([next.mock.calls.length, complete.mock.calls.length]).toEqual([0, 1]);
  });

  it('calls subscribers in the order they came, whatever their filters', () => {
    const [bus, calls] = [createBus(), []];
    const filters = [{ agentId: 'a' }, undefined, { agentId: 'b' }, { agentId: 'a' }, { agentId: { $ne: 'b' } }];
    for (const [index, filter] of filters.entries())
      bus.on('agent.idle', { filter }).subscribe(() => calls.push(index));
    for (const agentId of ['a', 'b', 'c']) bus.emit('agent.idle', { ...ids, agentId });
    expect(calls).toEqual([0, 1, 3, 4, 1, 2, 1, 4]);
  });

  it('breaks a loop of subscribers, and goes on working', () => {
    const { bus, errors } = watchedBus();
    bus.on('agent.idle').subscribe(() => bus.emit('agent.idle', ids));
    bus.emit('agent.idle', ids);
    expect(errors).toMatchObject([{ message: expect.stringContaining('form a loop') }]);
    bus.on('agent.message').subscribe(() => bus.emit('agent.message_delta', delta('x')));
    const heard = record(bus.on('agent.message_delta'));
    bus.emit('agent.message', { ...ids, content: '' });
    expect(heard).toHaveLength(1);
  });

  it('removes the listener when an operator is done with it', async () => {
    const [transport, remove] = [inProcessTransport(), vi.fn()];
    const bus = createBus({ transport: { ...transport, listen: (listener) => transport.listen(listener) && remove } });
    const first = firstValueFrom(bus.on('agent.idle').pipe(map(({ subject }) => subject)));
    bus.emit('agent.idle', ids);
    expect(await first).toBe('agent.idle');
    expect(remove).toHaveBeenCalledOnce();
  });
});

describe('the deadline of a request', () => {
  it.each([
    [undefined, undefined, 60_000],
    [500, undefined, 500],
    [500, 20, 20],
    [0, undefined, undefined],
    [500, Number.POSITIVE_INFINITY, undefined],
  ])('is %s for the bus and %s for the request: %s', async (usual, timeout, expected) => {
    vi.useFakeTimers();
    const bus = createBus({ timeout: usual });
    bus.handle('agent.toolApprove', () => new Promise(() => {}));
    const rejected = vi.fn();
    bus.request('agent.toolApprove', approval, { timeout }).catch((thrown) => rejected(thrown.timeout));
    await vi.advanceTimersByTimeAsync((expected ?? 1e10) - 1);
    expect(rejected).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect(rejected.mock.calls).toEqual(expected ? [[expected]] : []);
  });

  it('leaves no timer and no listener behind', async () => {
    vi.useFakeTimers();
    const { signal } = new AbortController();
    await createBus().request('agent.toolApprove', approval, { signal });
    expect([vi.getTimerCount(), getEventListeners(signal, 'abort')]).toEqual([0, []]);
  });

  it('has passed when the signal is already aborted', async () => {
    const [bus, handler] = [createBus(), vi.fn()];
    bus.handle('agent.toolApprove', handler);
    await expect(bus.request('agent.toolApprove', approval, { signal: AbortSignal.abort(error) })).rejects.toBe(error);
    expect(handler).not.toHaveBeenCalled();
  });
});
