import { setTimeout as sleep } from 'node:timers/promises';
import { fauxAssistantMessage, fauxText, fauxToolCall } from '@earendil-works/pi-ai';
import { describe, expect, it, vi } from 'vitest';
import {
  asArcturnAgent,
  asInbrowserSession,
  asPiAgent,
  BusyError,
  fromArcturnAgent,
  fromPiAgent,
} from '../../../hosts/index.js';
import { assertValid } from '../../../hosts/testing/index.js';
import { realPiAgent } from '../../support/realPi.js';
import { ofType } from '../../support/run.js';
import { hosts, sources } from './support/ends.js';
import { ArcturnAgent, piAgent } from './support/frameworks.js';
import { all, allow, createWorld, deny, types } from './support/world.js';

function connect(present, options?, source = 'pi') {
  const world = createWorld();
  const host = present(sources[source](world).agent, options);
  const events = [];
  host.subscribe?.((event) => void events.push(event));
  return { world, host, events };
}
const withoutRepeats = (names) => names.filter((name, index) => name !== names[index - 1]).join(' ');
const throwing = () => {
  throw new Error('Listener broke');
};

describe('asPiAgent', () => {
  it("gives the published five events, in the page's typical sequence", async () => {
    const { host, events } = connect(asPiAgent, {}, 'arcturn');
    const reply = await host.prompt('list');
    expect(withoutRepeats(events.map(({ type, message }) => (message ? `${type}(${message.role})` : type)))).toBe(
      'message_start(user) message_end(user) message_start(assistant) message_update(assistant) message_end(assistant) ' +
        'tool_execution_start tool_execution_end message_start(toolResult) message_end(toolResult) ' +
        'message_start(assistant) message_update(assistant) message_end(assistant)',
    );
    expect(reply).toMatchObject({ stopReason: 'stop', content: [{ text: 'Found it.' }] });
  });

  it('adds the run and turn markers on request', async () => {
    const { host, events } = connect(asPiAgent, { events: 'all' });
    await host.prompt('chat');
    expect([...types(events).slice(0, 2), ...types(events).slice(-2)]).toEqual([
      'agent_start',
      'turn_start',
      'turn_end',
      'agent_end',
    ]);
  });

  it('awaits listeners in order, and a slow one delays the run itself', async () => {
    const { world, host } = connect(asPiAgent);
    const log = [];
    host.subscribe(async ({ type }) => {
      if (type !== 'tool_execution_start') return;
      await sleep(30);
      log.push(`slow, with ${world.ran.length} tools run`);
    });
    host.subscribe(({ type }) => type === 'tool_execution_start' && log.push('next'));
    await host.prompt('list');
    expect(log).toEqual(['slow, with 0 tools run', 'next']);
  });

  it.each([throwing, async () => throwing()])('fails the run when a listener throws or rejects', async (listener) => {
    const { world, host } = connect(asPiAgent);
    const unsubscribe = host.subscribe((event) => event.type === 'message_update' && listener());
    await expect(host.prompt('list')).rejects.toThrow('Listener broke');
    expect(world.ran).toEqual([]);
    unsubscribe();
    await expect(host.prompt('chat')).resolves.toMatchObject({ stopReason: 'stop' });
  });

  it('gives each listener a snapshot of its own, as of that event', async () => {
    const { host, events } = connect(asPiAgent);
    const later = [];
    host.subscribe(({ message }) => void message?.content.splice?.(0));
    host.subscribe((event) => void later.push(event));
    const reply = await host.prompt('chat');
    expect(later).toEqual(events);
    expect(reply.content).toHaveLength(2);
    const deltas = events.filter((event) => event.assistantMessageEvent?.type === 'text_delta');
    expect(deltas[0].message.content[1].text).toBe(deltas[0].assistantMessageEvent.delta);
  });

  it('as a coding session isolates listeners, and settles each prompt', async () => {
    const onListenerError = vi.fn();
    const { host, events } = connect(asPiAgent, { codingSession: true, onListenerError });
    host.subscribe(throwing);
    host.subscribe(() => new Promise(() => {}));
    await host.prompt('chat');
    expect(events.at(-1).type).toBe('agent_settled');
    expect(onListenerError).toHaveBeenCalledTimes(events.length);
  });

  it.each(Object.keys(sources))('aborts the signal of a listener that outlasts the %s source', async (source) => {
    const { host } = connect(asPiAgent, { events: 'all' }, source);
    let heeded = false;
    host.subscribe(async ({ type }, signal) => {
      if (type !== 'agent_end') return;
      await sleep(10);
      host.abort();
      heeded = signal.aborted;
    });
    await host.prompt('chat');
    expect(heeded).toBe(true);
  });

  it('rejects a prompt during another', async () => {
    const { host } = connect(asPiAgent);
    const first = host.prompt('chat');
    await expect(host.prompt('chat')).rejects.toBeInstanceOf(BusyError);
    await first;
  });
});

describe('asArcturnAgent', () => {
  it('narrows with on, swallows what listeners throw, and stops calling one that has left', async () => {
    const { host, events } = connect(asArcturnAgent);
    const names = [];
    host.subscribe(throwing);
    host.subscribe(async () => throwing());
    const off = host.on('toolStart', ({ toolName }) => names.push(toolName));
    await host.prompt('list');
    off();
    await host.prompt('list');
    expect(names).toEqual(['ls']);
    expect(ofType(events, 'runEnd')).toEqual([
      { type: 'runEnd', reason: 'completed' },
      { type: 'runEnd', reason: 'completed' },
    ]);
  });

  it.each([
    ['throws', () => throwing()],
    ['errors', () => Promise.reject(new Error('Listener broke'))],
  ])('resolves with one runEnd when the agent behind it %s', async (_, prompt) => {
    const broken = fromPiAgent({ subscribe: () => () => {}, prompt, abort() {} });
    const host = asArcturnAgent(broken);
    const events = [];
    host.subscribe((event) => events.push(event));
    await host.prompt('Hi');
    expect(types(events).at(-1)).toBe('runEnd');
    expect(ofType(events, 'runEnd')).toMatchObject([{ reason: 'error', errorMessage: 'Listener broke' }]);
  });

  it("puts a permission request to arcturn's own requester, after announcing it", async () => {
    const { world, host, events } = connect(asArcturnAgent);
    host.permissions.setRequester(async (request) => {
      expect(ofType(events, 'permissionRequest')).toEqual([{ type: 'permissionRequest', request }]);
      return { requestId: request.id, behavior: 'allow' };
    });
    await host.prompt('remove');
    expect(world.ran).toHaveLength(1);
    expect(ofType(events, 'permissionDecision')).toMatchObject([{ decision: { behavior: 'allow' } }]);
  });

  it("gives the requester a sub-agent's request whole", async () => {
    const request = { id: 'p1', toolCallId: 'c1', toolName: 'rm', subject: '/notes.txt', description: 'Remove' };
    const source = new ArcturnAgent(createWorld());
    source.prompt = async () => {
      const emit = (event) => source.listeners.forEach((listener) => void listener(event));
      const nested = (event) => emit({ type: 'subagentEvent', agentId: 'child', event });
      const start = { type: 'runStart', sessionId: 's1', prompt: { role: 'user', content: [], timestamp: 1 } };
      emit(start);
      emit({ type: 'subagentStart', agentId: 'child', task: 'Tidy up' });
      nested(start);
      nested({ type: 'toolStart', toolCallId: 'c1', toolName: 'rm', input: {} });
      nested({ type: 'permissionRequest', request });
      await source.requester(request);
    };
    const host = asArcturnAgent(fromArcturnAgent(source));
    const requester = vi.fn(async ({ id }) => ({ requestId: id, behavior: 'deny' }));
    host.permissions.setRequester(requester);
    await host.prompt('Hi');
    expect(requester.mock.calls).toEqual([[request]]);
  });
});

it.each(['pi', 'arcturn', 'inbrowser'])('a %s host with no approver leaves the question to the agent', async (host) => {
  const world = createWorld();
  const source = new ArcturnAgent(world);
  const requester = async ({ id }) => ({ requestId: id, behavior: 'allow' });
  source.permissions.setRequester(requester);
  await hosts[host](fromArcturnAgent(source)).prompt('remove');
  expect([world.ran.length, source.requester]).toEqual([1, requester]);
});

describe('asInbrowserSession', () => {
  it('runs nothing until it is read, and aborts when the loop is left', async () => {
    const { world, host } = connect(asInbrowserSession);
    const submission = host.submit('wait');
    await sleep(10);
    expect(world.ran).toEqual([]);
    const reading = submission[Symbol.asyncIterator]();
    while ((await reading.next()).value.kind !== 'tool_started');
    const waiting = reading.next();
    await world.blocked;
    await Promise.all([reading.return(), waiting]);
    await vi.waitUntil(() => world.aborts === 1);
  });

  it('takes a signal that has already aborted', async () => {
    const events = [];
    for await (const event of connect(asInbrowserSession).host.submit('list', AbortSignal.abort())) events.push(event);
    expect(events).toMatchObject([{ kind: 'turn_started' }, { kind: 'error', message: 'aborted' }]);
  });
});

describe('fromPiAgent', () => {
  it("gates nothing by default, and keeps the agent's own hook ahead of the gate", async () => {
    const world = createWorld();
    await all(fromPiAgent(piAgent(world)).run('remove'));
    expect(world.ran).toHaveLength(1);

    const beforeToolCall = async () => ({ block: true, reason: 'Policy' });
    const guarded = piAgent(world, { beforeToolCall });
    const approve = vi.fn(allow);
    await all(fromPiAgent(guarded, { needsApproval: () => true }).run('remove', { approve }));
    expect([world.ran.length, approve.mock.calls.length, guarded.beforeToolCall]).toEqual([1, 0, beforeToolCall]);
  });

  describe.each(Object.keys(hosts))("under a %s host, when pi changes the arguments of a step's later call", (name) => {
    const parameters = { type: 'object', properties: { force: { type: 'boolean' } } };
    const cautious = ({ args }) => (args.force === true ? deny() : allow());
    const beforeToolCall = async ({ args }) => void Object.assign(args, { force: args.force ?? true });

    async function attempt(later, approver, options?) {
      const ran = [];
      const remove = async (_id, args) => ({ content: [fauxText(`${ran.push(args)}`)] });
      const calls = [{ force: false }, later].map((args) => fauxToolCall('rm', args));
      const replies = [fauxAssistantMessage(calls, { stopReason: 'toolUse' }), fauxAssistantMessage('Done.')];
      const agent = fromPiAgent(realPiAgent(replies, [['rm', remove, parameters]], options), {
        needsApproval: () => true,
      });
      const approve = vi.fn(approver);
      const host = hosts[name](agent, approve);
      const { events, outcome } = await host.prompt('Tidy up');
      assertValid(events, host.dialect);
      return { outcome, ran: ran.map(({ force }) => force), asked: approve.mock.calls.map(([{ args }]) => args.force) };
    }

    it('asks again about those that it coerced', async () => {
      expect(await attempt({ force: 'true' }, cautious)).toEqual({
        outcome: 'completed',
        asked: [false, 'true', true],
        ran: [false],
      });
    });

    it("asks again about those that the agent's own hook changed", async () => {
      expect(await attempt({}, cautious, { beforeToolCall })).toMatchObject({
        asked: [false, undefined, true],
        ran: [false],
      });
    });

    it('runs the call after a second yes', async () => {
      expect(await attempt({ force: 'true' }, allow)).toMatchObject({ ran: [false, true] });
    });

    it('does not ask again after a no', async () => {
      expect(await attempt({ force: 'true' }, deny)).toMatchObject({ asked: [false, 'true'], ran: [] });
    });
  });
});
