import { afterEach, describe, expect, it, vi } from 'vitest';
import { BusyError, fromBusAgent, serveOnBus } from '../../../hosts/index.js';
import { createBus, inProcessTransport } from '../../../lib/index.js';
import { nextTask, sharedMemory, simulatedNetwork } from '../../lib/bus/support.js';
import { ofType } from '../../support/run.js';
import { bridgeContract, eventsOf, summary } from './contract.js';
import { address, agentOf, served } from './support.js';

bridgeContract('the in-process transport', sharedMemory);
bridgeContract('a transport that is asynchronous and carries JSON', simulatedNetwork);

afterEach(() => vi.useRealTimers());

/** An agent that is not ours: it opens a turn with an id of its own, and then does as `play` says. */
function foreign(play, options?) {
  const bus = createBus();
  const emit = (subject, body?) => bus.emit(`agent.${subject}`, { ...address, messageId: 'theirs', ...body });
  bus.handle('agent.sendMessage', ({ payload }) => {
    emit('started', { messageId: undefined, model: 'big', cwd: null });
    emit('turn.started', { content: { role: 'user', blocks: [{ type: 'text', content: payload.message }] } });
    emit('message_delta', { text: 'Hel' });
    void nextTask().then(() => play(emit, bus));
    return { messageId: 'theirs' };
  });
  return { bus, remote: fromBusAgent(bus, { agentId: 'coder', ...options }) };
}

describe('an agent that is not served by us', () => {
  it("puts a question to the run's approver, though it comes before the message's id does", async () => {
    const bus = createBus();
    const ids = { ...address, messageId: 'theirs' };
    const answers = [];
    bus.handle('agent.sendMessage', async () => {
      const call = { ...ids, toolCallId: 'c', toolName: 'rm', args: {}, sessionId: 's' };
      bus.emit('agent.tool.use', call);
      answers.push(bus.request('agent.toolApprove', call).finally(() => bus.emit('agent.complete', ids)));
      await nextTask();
      return { messageId: 'theirs' };
    });
    await eventsOf(fromBusAgent(bus, { agentId: 'coder' }).run('hi', { approve: () => ({ verdict: 'allow' }) }));
    expect(await Promise.all(answers)).toEqual([{ action: 'allow' }]);
  });

  it('is followed under the id that it gave the message', async () => {
    const { remote } = foreign((emit) => {
      emit('complete', { messageId: 'another', outcome: 'error' });
      emit('message_delta', { agentId: 'other', text: 'No' });
      emit('turn.completed', { outcome: 'completed' });
      emit('complete', { message: 'Hello' });
    });
    const events = await eventsOf(remote.run('hi'));
    expect(ofType(events, 'text.delta').map(({ text }) => text)).toEqual(['Hel', 'lo']);
    expect(ofType(events, 'step.start')).toMatchObject([{ model: 'big' }]);
    expect(events.at(-1).outcome).toBe('completed');
  });

  it('may ask for an approval with no messageId, name or arguments', async () => {
    const approve = vi.fn(() => ({ verdict: 'allow', permissions: ['ls'] }));
    const answers = [];
    const { remote } = foreign(async (emit, bus) => {
      emit('tool.use', { toolCallId: 'c', toolName: 'bash', args: { command: 'ls' } });
      answers.push(await bus.request('agent.toolApprove', { ...address, sessionId: 's', toolCallId: 'c' }));
      emit('complete');
    });
    await eventsOf(remote.run('hi', { approve }));
    expect(approve.mock.calls).toMatchObject([[{ name: 'bash', args: { command: 'ls' } }]]);
    expect(answers).toEqual([{ action: 'allow', updatedPermissions: ['ls'] }]);
  });

  it.each([
    ['idle', { messageId: undefined }, 'truncated'],
    ['session.closed', { reason: 'aborted' }, 'aborted'],
    ['session.closed', { reason: 'closed' }, 'error'],
    ['user_message.completed', { outcome: 'completed' }, 'completed'],
    ['turn.completed', { outcome: 'error', error: 'broken' }, 'error'],
  ])('may stop at %s %j: %s', async (subject, body, outcome) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const result = summary(foreign((emit) => emit(subject, body)).remote.run('hi'));
    await nextTask().then(nextTask);
    vi.advanceTimersByTime(1_000);
    expect(await result).toMatchObject({ outcome, text: 'Hel' });
    expect(vi.getTimerCount()).toBe(0);
  });

  it('may not know agent.interrupt', async () => {
    const controller = new AbortController();
    const { remote } = foreign(() => controller.abort());
    expect(await summary(remote.run('hi', { signal: controller.signal }))).toMatchObject({ outcome: 'aborted' });
  });

  it('may be silent for as long as it answers, and is given up when it does not', async () => {
    const { bus, remote } = foreign(() => {}, { probeInterval: 5 });
    let probes = 0;
    bus.handle('agent.getCapabilities', () =>
      ++probes < 4 ? { capabilities: [], nativeTools: [] } : new Promise(() => {}),
    );
    expect(await summary(remote.run('hi'))).toMatchObject({ outcome: 'truncated', text: 'Hel' });
    expect(probes).toBe(4);
  });
});

it('fails the run when no such agent is on the bus', async () => {
  const events = await eventsOf(fromBusAgent(createBus(), { agentId: 'nobody' }).run('hi'));
  expect(events.at(-1)).toMatchObject({ outcome: 'error', error: { message: 'No agent "nobody" is on the bus.' } });
});

it('refuses a second run during the first', async () => {
  const remote = fromBusAgent(served().bus, { agentId: 'coder' });
  remote.run('wait').subscribe();
  await expect(eventsOf(remote.run('hi'))).rejects.toThrow(BusyError);
});

it("asks the run's approver before the bus's usual handlers, and those when it has none", async () => {
  const { agent, bus } = served(agentOf(({ use, prompt }) => use({ prompt })));
  bus.handle('agent.toolApprove', () => ({ action: 'allow' }));
  const remote = fromBusAgent(bus, { agentId: 'coder' });
  await eventsOf(remote.run('denied', { approve: () => ({ verdict: 'deny' }) }));
  await eventsOf(remote.run('allowed'));
  expect(agent.ran).toEqual([{ prompt: 'allowed' }]);
});

it('can be served again on the same bus, under another id', async () => {
  const bus = createBus();
  const inner = agentOf(({ use, say }) => use({}).then(() => say('Done', { input: 1, output: 1 })));
  serveOnBus(inner, bus, { agentId: 'inner' });
  const { answer, payloads } = served(fromBusAgent(bus, { agentId: 'inner' }), {}, bus);
  bus.handle('agent.toolApprove', () => ({ action: 'allow' }), { filter: { agentId: 'coder' } });
  expect(await answer('hi', { messageId: 'm' })).toMatchObject({ outcome: 'completed', message: 'Done' });
  for (const subject of ['started', 'tool.use', 'tool.completed', 'message', 'usage', 'contextWindow.updated']) {
    expect(payloads(subject), subject).toMatchObject([{ messageId: 'm' }]);
  }
  expect(inner.ran).toHaveLength(1);
});

it('leaves no listener or handler on the bus', async () => {
  const inner = inProcessTransport();
  let open = 0;
  const counted = (add) => (entry) => {
    const remove = add(entry);
    open++;
    return () => {
      open--;
      remove();
    };
  };
  const bus = createBus({ transport: { ...inner, listen: counted(inner.listen), respond: counted(inner.respond) } });
  const service = serveOnBus(agentOf(), bus, { agentId: 'coder' });
  const remote = fromBusAgent(bus, { agentId: 'coder' });
  await eventsOf(remote.run('hi'));
  await eventsOf(remote.run('wait', { signal: AbortSignal.timeout(5) }));
  await eventsOf(remote.run('refused', { responseSchema: {} }));
  await service.close();
  expect(open).toBe(0);
});
