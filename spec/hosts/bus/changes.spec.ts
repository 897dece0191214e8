import { describe, expect, it, vi } from 'vitest';
import { nextTask } from '../../lib/bus/support.js';
import { agentOf, served } from './support.js';

const refusal = (reason) => ({ success: false, reason: expect.stringContaining(reason) });
const credentials = { providerConfigId: 'p', definitionId: 'd', credentialRefs: { key: 'env:KEY' } };

function changeable(features?) {
  const state = { model: 'small', cwd: '/a', tools: ['bash'], features };
  return agentOf(undefined, {
    capabilities: () => state,
    setModel: vi.fn(
      ({ model = state.model, reasoningEffort }) => void Object.assign(state, { model, reasoningEffort }),
    ),
    setCwd: vi.fn((cwd) => void Object.assign(state, { cwd })),
    setCredentials: vi.fn(),
  });
}

it('says what the agent can do', async () => {
  expect(await served().request('getCapabilities')).toEqual({ capabilities: ['interrupt'], nativeTools: [] });
  expect(await served(changeable(['attachments'])).request('getCapabilities')).toEqual({
    capabilities: ['interrupt', 'setModel', 'setCwd', 'setCredentials', 'attachments'],
    nativeTools: ['bash'],
    model: 'small',
  });
});

describe.each([
  ['model.change', 'setModel', { newModel: 'big' }],
  ['cwd.change', 'setCwd', { newCwd: '/b' }],
  ['credential.change', 'setCredentials', { ...credentials, changeSequence: 1 }],
])('%s', (subject, hook, change) => {
  it('fails honestly without a hook, or with one that throws', async () => {
    expect(await served().request(subject, change)).toEqual(refusal('cannot change'));
    const { request, events } = served(agentOf(undefined, { [hook]: () => Promise.reject(new Error('not here')) }));
    expect(await request(subject, change)).toEqual(refusal('not here'));
    expect(events).toEqual([]);
  });

  it('is taken during a turn only if it is of credentials', async () => {
    const { agent, occupy, request } = served(changeable());
    await occupy();
    const isTaken = hook === 'setCredentials';
    expect(await request(subject, change)).toEqual(isTaken ? { success: true } : refusal('A turn is running'));
    expect(agent[hook]).toHaveBeenCalledTimes(isTaken ? 1 : 0);
  });
});

describe('a change of model', () => {
  it('proceeds when nobody validates it, and is announced', async () => {
    const { agent, request, payloads } = served(changeable());
    const providerContext = credentials;
    const response = await request('model.change', { newModel: 'big', reasoningEffort: 'high', providerContext });
    expect(response).toEqual({ success: true, model: 'big', appliedReasoningEffort: 'high' });
    expect(agent.setModel.mock.calls).toEqual([[{ model: 'big', reasoningEffort: 'high', providerContext }]]);
    expect(payloads('model.changed')).toMatchObject([
      { previousModel: 'small', newModel: 'big', newReasoningEffort: 'high' },
    ]);
  });

  it.each([
    [() => ({ proceed: false }), 'did not approve'],
    [() => Promise.reject(new Error('no screen')), 'no screen'],
    [() => ({ proceed: true, requestEditHistory: true }), 'requestEditHistory'],
  ])('is stopped by the validator %s', async (verdict, reason) => {
    const { agent, bus, request } = served(changeable());
    const validator = vi.fn(verdict);
    bus.handle('agent.validateModelChange', validator);
    expect(await request('model.change', { newModel: 'big' })).toEqual(refusal(reason));
    expect(validator.mock.calls[0][0].payload).toEqual({ agentId: 'coder', currentModel: 'small', nextModel: 'big' });
    expect(agent.setModel).not.toHaveBeenCalled();
  });

  it('forks the history of an agent with that feature', async () => {
    const { agent, bus, request } = served(changeable(['editHistory']));
    bus.handle('agent.validateModelChange', () => ({ proceed: true, requestEditHistory: true }));
    await request('model.change', { newModel: 'big' });
    expect(agent.setModel).toHaveBeenCalledWith({ model: 'big', editHistory: true });
  });

  it('is remembered for an agent that does not describe itself, and announced once', async () => {
    const { request, payloads } = served(agentOf(undefined, { setModel() {} }), { model: 'small' });
    await Promise.all([1, 2].map(() => request('model.change', { newModel: 'big' })));
    expect(payloads('model.changed')).toMatchObject([{ previousModel: 'small', newModel: 'big' }]);
    expect(await request('getCapabilities')).toMatchObject({ model: 'big' });
  });

  it('holds back a message that comes meanwhile', async () => {
    const { bus, request, send, next } = served(changeable());
    bus.handle('agent.validateModelChange', () =>
      send('hi')
        .then(nextTask)
        .then(() => ({ proceed: true })),
    );
    const [{ payload }] = await Promise.all([next('started'), request('model.change', { newModel: 'big' })]);
    expect(payload.model).toBe('big');
  });
});

it('changes the working directory, and announces it', async () => {
  const { request, payloads } = served(changeable());
  expect(await request('cwd.change', { newCwd: '/b' })).toEqual({ success: true, previousCwd: '/a' });
  expect(payloads('cwd.changed')).toMatchObject([{ previousCwd: '/a', newCwd: '/b' }]);
});

it('ignores a stale changeSequence, for each provider apart, and lets a failed one be tried again', async () => {
  const { agent, request } = served(changeable());
  agent.setCredentials.mockRejectedValueOnce(new Error('locked'));
  const changes = [[5], [4], [5], [5], [6], [1, 'other']].map(([changeSequence, providerConfigId = 'p']) =>
    request('credential.change', { ...credentials, providerConfigId, changeSequence }),
  );
  const applied = { success: true };
  expect(await Promise.all(changes)).toEqual([
    refusal('locked'),
    refusal('stale'),
    applied,
    refusal('stale'),
    applied,
    applied,
  ]);
  expect(agent.setCredentials).toHaveBeenCalledTimes(4);
  expect(agent.setCredentials).toHaveBeenNthCalledWith(2, credentials);
});
