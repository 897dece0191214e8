import { NEVER, of, throwError } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { serveOnBus } from '../../../hosts/index.js';
import { createBus, inProcessTransport, NoHandlerError } from '../../../lib/index.js';
import { nextTask } from '../../lib/bus/support.js';
import { agentOf, served } from './support.js';

const text = (content) => ({ type: 'text', text: content });
const withFeatures = (...features) => ({ capabilities: () => ({ features }) });

/** The life of each message, a line for each event. */
function lifecycle(events) {
  return events
    .filter(({ subject }) => /user_message|turn\.|agent\.complete|idle|closed/.test(subject))
    .map(({ subject, payload: { messageId, outcome, supersededBy, mergedInto, mergedFrom } }) =>
      [subject.replace(/^agent\.(user_message\.)?/, ''), messageId, outcome, supersededBy, mergedInto, mergedFrom]
        .filter(Boolean)
        .join(' '),
    );
}
const opening = (id) => [`acknowledged ${id}`, `turn.started ${id}`];
const closing = (id, outcome = 'completed') =>
  ['turn.completed', 'completed', 'complete'].map((name) => `${name} ${id} ${outcome}`);

describe('a turn', () => {
  it('has its frame, its content and the ids of its message', async () => {
    const agent = agentOf(({ say }) => say('Hello', { input: 70, output: 5, cacheRead: 20 }), {
      capabilities: () => ({ model: 'big', cwd: '/src', contextWindow: 100 }),
    });
    const { events, answer, payloads } = served(agent, { adapterName: 'pi', clientId: 'cli' });
    await answer('Hi', { messageId: 'm', turnId: 't', sessionId: 'chat' });
    expect(events.map(({ subject }) => subject.slice('agent.'.length)).join(' ')).toBe(
      'user_message.sent started user_message.acknowledged turn.started step.started message_delta message ' +
        'step.finished usage turn.completed user_message.completed complete contextWindow.updated idle',
    );
    const ids = {
      agentId: 'coder',
      adapterName: 'pi',
      clientId: 'cli',
      messageId: 'm',
      turnId: 't',
      sessionId: 'chat',
    };
    for (const { payload } of events.slice(0, -1)) expect(payload).toMatchObject(ids);
    expect(payloads('started')).toMatchObject([{ model: 'big', cwd: '/src' }]);
    expect(payloads('usage')).toMatchObject([{ model: 'big', inputTokens: 70 }]);
    expect(payloads('complete')).toMatchObject([{ outcome: 'completed', message: 'Hello' }]);
    expect(payloads('contextWindow.updated')).toMatchObject([{ currentTokens: 75, cachedTokens: 20, maxTokens: 100 }]);
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
  });

  it.each([
    [59, 'ok', 59],
    [60, 'warn', 60],
    [80, 'critical', 80],
    [150, 'critical', 100],
  ])('reports %i tokens of 100, from its last model call, as %s', async (input, level, percentage) => {
    const agent = agentOf(async ({ say }) => {
      await say('One', { input: 30, output: 1 });
      await say('Two', { input, output: 0 });
    });
    const { answer, payloads } = served(agent, { contextWindow: 100 });
    await answer();
    expect(payloads('contextWindow.updated')).toMatchObject([{ currentTokens: input, level, percentage }]);
  });

  it.each([
    [{ message: 'Slow down', code: 'rate_limit_error' }, 'rate_limit'],
    [{ message: '429 {"type":"error"}' }, 'rate_limit'],
    [{ message: '429 You exceeded your current quota' }, 'quota_exceeded'],
    [{ message: 'Request failed with status code 401' }, 'auth'],
    [{ message: 'No API key for provider: openai' }, 'auth'],
    [{ message: 'Try later', code: 'overloaded_error' }, 'model_unavailable'],
    [{ message: 'Syntax error on line 429' }, undefined],
    [{ message: 'EDQUOT: disk quota exceeded' }, undefined],
  ])('gives the failure %j the category %s', async (failure, category) => {
    const { outcome, error, errorCategory } = await served(agentOf(() => Promise.reject(failure))).answer();
    expect([outcome, error, errorCategory]).toEqual(['error', failure.message, category]);
  });

  it.each([
    ['errors', { run: () => throwError(() => new Error('broken')) }, 'broken'],
    ['stops half-way', { run: () => of({ type: 'text.delta', run: 'r', id: 't', text: 'Hal' }) }, 'ended before'],
    ['cannot describe itself', agentOf(undefined, { capabilities: () => Promise.reject(new Error('lost')) }), 'lost'],
    ['gives what the bus refuses', agentOf(({ say }) => say('x', { input: Number.NaN, output: 1 })), 'inputTokens'],
  ])('fails, and makes way for the next, when the agent %s', async (_, agent, reason) => {
    const { answer } = served(agent);
    const failure = { outcome: 'error', error: expect.stringContaining(reason) };
    expect([await answer(), await answer()]).toMatchObject([failure, failure]);
  });

  it.each([
    ['returns', () => {}],
    [
      'throws',
      (error) => {
        throw error;
      },
    ],
  ])('reports an event that the transport would not take, and still ends, when the hook %s', async (_, hook) => {
    const [inner, onError] = [inProcessTransport(), vi.fn(hook)];
    function publish(message) {
      if (message.subject === 'agent.turn.completed') throw new Error('too large');
      inner.publish(message);
    }
    const { answer } = served(undefined, { onError }, createBus({ transport: { ...inner, publish } }));
    expect(await answer()).toMatchObject({ outcome: 'completed' });
    expect(onError.mock.calls).toEqual([[new Error('too large')]]);
  });
});

describe('delivery', () => {
  it('enqueues in order, and is idle only at the end', async () => {
    const { agent, events, occupy, send, next } = served();
    await occupy();
    expect(await send('b', { messageId: 'B' })).toEqual({ messageId: 'B' });
    await send('c', { messageId: 'C' });
    agent.release();
    await next('idle');
    expect(lifecycle(events)).toEqual(
      [
        'sent A',
        opening('A'),
        'sent B',
        'sent C',
        closing('A'),
        opening('B'),
        closing('B'),
        opening('C'),
        closing('C'),
        'idle',
      ].flat(),
    );
  });

  it('lets an immediate message supersede the turn and take in those that wait', async () => {
    const { agent, events, occupy, send, next } = served(
      agentOf(({ say }) => say('ok'), withFeatures('responseSchema')),
    );
    await occupy();
    await send('b', { messageId: 'B', responseSchema: { type: 'string' } });
    await Promise.all([next('idle'), send('n', { messageId: 'N', deliveryMode: 'immediate' })]);
    expect(lifecycle(events).slice(4)).toEqual([
      'sent N',
      'turn.completed A superseded',
      'completed A superseded N',
      'complete A superseded',
      'completed B merged N',
      'complete B merged',
      ...opening('N B'),
      ...closing('N'),
      'idle',
    ]);
    expect(agent.runs[0].signal.aborted).toBe(true);
    expect(agent.runs[1]).toMatchObject({ prompt: ['wait', 'b', 'n'].map(text), responseSchema: { type: 'string' } });
  });

  it('runs an immediate message as any other when nothing is running', async () => {
    expect(await served().answer('hi', { deliveryMode: 'immediate' })).toMatchObject({ message: 're hi' });
  });

  it('replaces those that wait, and not the turn, through the API only', async () => {
    const { agent, events, service, occupy, send, next } = served();
    await occupy();
    await send('b', { messageId: 'B' });
    await expect(send('n', { deliveryMode: 'replace' })).rejects.toThrow('payload.deliveryMode');
    await service.sendMessage({ message: 'n', messageId: 'N', deliveryMode: 'replace' });
    agent.release();
    await next('idle');
    expect(lifecycle(events).slice(4)).toEqual(
      [
        'sent N',
        'completed B superseded N',
        'complete B superseded',
        closing('A'),
        opening('N'),
        closing('N'),
        'idle',
      ].flat(),
    );
    expect(agent.runs.map(({ prompt }) => prompt)).toEqual(['wait', 'n']);
  });

  it('keeps the order and the content of messages that take time to read', async () => {
    const agent = agentOf(undefined, { capabilities: () => nextTask().then(() => ({ features: ['sessionContext'] })) });
    const { service, next } = served(agent);
    const prompt = { message: 'first', sessionContext: { isFirstTurn: true } };
    const sent = [service.sendMessage(prompt), service.sendMessage({ message: 'second' })];
    prompt.message = 'changed';
    await Promise.all([...sent, next('idle')]);
    expect(agent.runs.map((run) => run.prompt)).toEqual(['first', 'second']);
  });

  it('refuses a repeated id, a full queue and a malformed prompt', async () => {
    const { service, occupy, send, payloads } = served(undefined, { maxWaiting: 1 });
    await occupy();
    await expect(send('again', { messageId: 'A' })).rejects.toThrow('sent before');
    await send('b');
    await expect(send('c')).rejects.toThrow('queue is full');
    await expect(service.sendMessage({ message: 1 })).rejects.toThrow('payload.message');
    expect(payloads('user_message.sent')).toHaveLength(2);
  });

  it('leaves the requests of another agent alone', async () => {
    await expect(served().send('hi', { agentId: 'other' })).rejects.toThrow(NoHandlerError);
    expect(() => serveOnBus(agentOf(), createBus(), {})).toThrow('needs an agentId');
  });
});

describe('what a message carries', () => {
  const document = { type: 'document', source: { type: 'url', url: 'https://example.com/a.pdf' } };

  it.each([
    [
      'attachments',
      { message: { blocks: document } },
      { prompt: [{ type: 'native', dialect: 'makaio', block: document }] },
    ],
    ['responseSchema', { responseSchema: { type: 'object' } }],
    ['sessionContext', { sessionContext: { messageHistory: [{ blocks: { type: 'text', content: 'Earlier' } }] } }],
  ])('%s go to an agent with that feature, and are refused by one without', async (feature, extra, given = extra) => {
    const able = served(agentOf(undefined, withFeatures(feature)));
    await able.answer('hi', extra);
    expect(able.agent.runs).toMatchObject([given]);
    const unable = served();
    await expect(unable.send('hi', extra)).rejects.toThrow(`does not take ${feature}`);
    expect(unable.events).toEqual([]);
  });

  it('passes images on, and refuses a role other than the user', async () => {
    const { agent, answer, send } = served();
    const image = { data: 'AAAA', mimeType: 'image/png' };
    await answer({
      blocks: [
        { type: 'text', content: 'See' },
        { type: 'image', source: { type: 'base64', ...image } },
      ],
    });
    expect(agent.runs[0].prompt).toEqual([text('See'), { type: 'image', ...image }]);
    await expect(send({ role: 'system', blocks: [] })).rejects.toThrow('not the system');
  });
});

describe('stopping', () => {
  it('interrupts the turn, or a message that waits', async () => {
    const { agent, events, occupy, send, request, next } = served();
    await occupy();
    await Promise.all([send('b', { messageId: 'B' }), send('c', { messageId: 'C' })]);
    expect(await request('interrupt', { messageId: 'B' })).toEqual({ success: true });
    await Promise.all([next('idle'), request('interrupt')]);
    expect(lifecycle(events).slice(5)).toEqual(
      [
        'completed B cancelled',
        'complete B cancelled',
        closing('A', 'cancelled'),
        opening('C'),
        closing('C'),
        'idle',
      ].flat(),
    );
    expect(agent.runs.map(({ signal }) => signal.aborted)).toEqual([true, false]);
    expect(await request('interrupt')).toMatchObject({ success: false, reason: expect.any(String) });
  });

  it('interrupts an agent that ignores its signal', async () => {
    const { send, request, next } = served({ run: () => NEVER });
    await Promise.all([next('turn.started'), send('hi')]);
    const [{ payload }] = await Promise.all([next('complete'), request('interrupt')]);
    expect(payload.outcome).toBe('cancelled');
  });

  it('closes every message and then the session, once', async () => {
    const { events, service, occupy, send } = served();
    await occupy();
    await send('b', { messageId: 'B' });
    await Promise.all([service.close('shutdown'), service.close()]);
    expect(lifecycle(events).slice(4)).toEqual(
      ['completed B cancelled', 'complete B cancelled', closing('A', 'cancelled'), 'session.closed'].flat(),
    );
    expect(events.at(-1).payload.reason).toBe('shutdown');
    await expect(send('c')).rejects.toThrow(NoHandlerError);
    await expect(service.sendMessage({ message: 'c' })).rejects.toThrow('closed');
  });

  it.each(['user_message.sent', 'started', 'message_delta', 'turn.completed', 'idle'])(
    'can be closed by a subscriber to %s',
    async (subject) => {
      const { bus, service, send, next, payloads } = served();
      bus.on(`agent.${subject}`).subscribe(() => service.close());
      await Promise.all([next('session.closed'), send('hi')]);
      expect([payloads('complete').length, payloads('session.closed').length]).toEqual([1, 1]);
    },
  );
});

describe('approval', () => {
  const args = { command: 'ls' };
  const toolUser = (members?) => agentOf(({ use, say }) => use(args).then(() => say('Done')), members);

  it('is asked after the call has been announced', async () => {
    const { agent, bus, events, answer } = served(toolUser());
    const asked = [];
    bus.handle('agent.toolApprove', ({ payload }) => {
      asked.push(events.at(-1).subject, payload);
      return { action: 'allow' };
    });
    await answer('hi', { messageId: 'm' });
    expect(asked).toMatchObject(['agent.tool.use', { messageId: 'm', toolCallId: 'c0', toolName: 'bash', args }]);
    expect(agent.ran).toEqual([args]);
  });

  it.each([
    [
      'an edit',
      () => ({ action: 'allow', updatedInput: { command: 'pwd' } }),
      [{ command: 'pwd' }],
      'done',
      'completed',
    ],
    ['a denial', () => ({ action: 'deny', message: 'Not that' }), [], 'Not that', 'completed'],
    ['shouldAbort', () => ({ action: 'deny', message: 'Stop', shouldAbort: true }), [], 'Stop', 'cancelled'],
    ['no answer', () => undefined, [], 'No handler', 'cancelled'],
    ['a throw', () => Promise.reject(new Error('no screen')), [], 'no screen', 'cancelled'],
    ['a malformed answer', () => ({ action: 'yes' }), [], 'not valid', 'cancelled'],
    ['a timeout', () => new Promise(() => {}), [], 'within 20 ms', 'cancelled'],
    ['permissions', () => ({ action: 'allow', updatedPermissions: ['ls'] }), [], 'updatedPermissions', 'completed'],
  ])('honours %s', async (_, handler, ran, result, outcome) => {
    const { agent, bus, answer, payloads } = served(toolUser(), { approvalTimeout: 20 });
    bus.handle('agent.toolApprove', handler);
    expect(await answer()).toMatchObject({ outcome });
    expect(agent.ran).toEqual(ran);
    expect(JSON.stringify(payloads('tool.completed')[0].result)).toContain(result);
  });

  it('gives permissions to an agent with that feature', async () => {
    const { agent, bus, answer } = served(toolUser(withFeatures('permissions')));
    bus.handle('agent.toolApprove', () => ({ action: 'allow', updatedPermissions: ['ls'] }));
    await answer();
    expect(agent.answer).toEqual({ verdict: 'allow', permissions: ['ls'] });
  });

  it('is withdrawn by an interrupt', async () => {
    const { agent, bus, answer, request } = served(toolUser());
    bus.handle('agent.toolApprove', async ({ signal }) => {
      await request('interrupt');
      return signal.aborted ? undefined : { action: 'allow' };
    });
    expect(await answer()).toMatchObject({ outcome: 'cancelled' });
    expect(agent.ran).toEqual([]);
  });
});
