import { resolve } from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import { concat, NEVER, Observable, of } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { fromAcpAgent, serveAcp } from '../../../hosts/acp/index.js';
import { ofType, summaryOfRuns } from '../../support/run.js';
import { all, allow, createWorld, never } from '../bridges/support/world.js';
import { agents, until } from '../http/support.js';
import { pipes } from './pipes.js';

const { initialize, session } = acp.methods.agent;
const { update, requestPermission } = acp.methods.client.session;
const text = (words) => ({ type: 'text', text: words });

describe("fromAcpAgent, before the SDK's own agent", () => {
  const image = { type: 'image', data: 'AA==', mimeType: 'image/png' };
  const options = [
    { optionId: 'always', name: 'Always', kind: 'allow_always' },
    { optionId: 'once', name: 'Once', kind: 'allow_once' },
    { optionId: 'no', name: 'No', kind: 'reject_once' },
  ];
  const question = { sessionId: 's', toolCall: { toolCallId: 'c', title: 'Pay' }, options };
  const say = (client, words, sessionId = 's') =>
    client.notify(update, { sessionId, update: { sessionUpdate: 'agent_message_chunk', content: text(words) } });

  function connected({ hello = {}, opening = () => {}, turn = async (_context) => {}, settings = {} }) {
    const [theirs, ours] = pipes();
    const heard = { initialize: [], sessions: [], prompts: [] };
    acp
      .agent({ name: 'real' })
      .onRequest(initialize, ({ params }) => {
        heard.initialize.push(params);
        return { protocolVersion: 1, ...hello };
      })
      .onRequest(session.new, ({ params }) => {
        heard.sessions.push(params);
        opening();
        return { sessionId: 's' };
      })
      .onRequest(session.prompt, async (context) => {
        heard.prompts.push(context.params.prompt);
        return { stopReason: 'end_turn', ...(await turn(context)) };
      })
      .onNotification(session.cancel, () => {})
      .connect(theirs);
    const agent = fromAcpAgent(ours, settings);
    onTestFinished(agent.close);
    return { agent, heard, summary: async (...given) => summaryOfRuns(await all(agent.run(...given))) };
  }

  it('refuses an agent that answers with another version of the protocol', async () => {
    const { agent, heard } = connected({ hello: { protocolVersion: 2 } });
    expect((await all(agent.run('Hi'))).at(-1).error.message).toMatch(/version 2/);
    expect(heard.sessions).toEqual([]);
  });

  it('initializes once, however often a session is refused', async () => {
    const opening = vi.fn().mockImplementationOnce(() => {
      throw acp.RequestError.authRequired();
    });
    const { summary, heard } = connected({ opening });
    expect([(await summary('Hi')).outcome, (await summary('Hi')).outcome]).toEqual(['error', 'completed']);
    expect(heard.initialize).toHaveLength(1);
  });

  it('makes the directory absolute', async () => {
    const { summary, heard } = connected({ settings: { cwd: 'project' } });
    await summary('Hi');
    expect(heard.sessions).toMatchObject([{ cwd: resolve('project') }]);
  });

  it.each([
    [true, 'completed', [[image]]],
    [false, 'error', []],
  ])('sends an image only to an agent that takes them: %s', async (takes, outcome, prompts) => {
    const { summary, heard } = connected({ hello: { agentCapabilities: { promptCapabilities: { image: takes } } } });
    expect([(await summary([image])).outcome, heard.prompts]).toEqual([outcome, prompts]);
  });

  it('has every update before the response, and the usage that the stable schema lacks', async () => {
    const { summary } = connected({
      async turn({ client }) {
        for (const digit of '0123456789') void say(client, digit);
        return { usage: { totalTokens: 5, inputTokens: 3, outputTokens: 2 } };
      },
    });
    expect(await summary('Hi')).toMatchObject({ text: '0123456789', usage: { input: 3, output: 2 } });
  });

  it.each([
    [options, { outcome: 'selected', optionId: 'once' }],
    [[options[0], options[2]], { outcome: 'selected', optionId: 'no' }],
    [[options[0]], { outcome: 'cancelled' }],
  ])('never answers a yes with "always": %#', async (offered, outcome) => {
    const answers = [];
    const turn = async ({ client }) =>
      void answers.push(await client.request(requestPermission, { ...question, options: offered }));
    await connected({ turn }).summary('Hi', { approve: allow });
    expect(answers).toEqual([{ outcome }]);
  });

  it('answers a pending permission as cancelled when it cancels the turn', async () => {
    const controller = new AbortController();
    const answers = [];
    const { summary } = connected({
      async turn({ client }) {
        answers.push(await client.request(requestPermission, question));
        return { stopReason: 'cancelled' };
      },
    });
    const approve = () => controller.abort() ?? never();
    expect((await summary('Hi', { approve, signal: controller.signal })).outcome).toBe('aborted');
    expect(answers).toEqual([{ outcome: { outcome: 'cancelled' } }]);
  });

  it('withdraws a question from the approver when the agent withdraws it', async () => {
    const controller = new AbortController();
    const answers = [];
    const signals = [];
    const { agent } = connected({
      turn: async ({ client }) =>
        void answers.push(await client.request(requestPermission, question, { cancellationSignal: controller.signal })),
    });
    function approve({ signal }) {
      signals.push(signal);
      controller.abort();
      return never();
    }
    const events = all(agent.run('Hi', { approve }));
    await until(() => expect(answers).toEqual([{ outcome: { outcome: 'cancelled' } }]));
    expect(ofType(await events, 'approval.decision')).toMatchObject([{ verdict: 'cancelled' }]);
    expect(signals).toMatchObject([{ aborted: true }]);
  });
});

describe("serveAcp, before the SDK's own client", () => {
  async function editor(served, onPermission = never) {
    const [stream, theirs] = pipes();
    const server = serveAcp({ agent: () => served, stream });
    onTestFinished(() => server.close());
    const { agent } = acp
      .client({ name: 'editor' })
      .onNotification(update, () => {})
      .onRequest(requestPermission, onPermission)
      .connect(theirs);
    const hello = await agent.request(initialize, { protocolVersion: 99 });
    const { sessionId } = await agent.request(session.new, { cwd: '/', mcpServers: [] });
    const prompt = (words, options?) => agent.request(session.prompt, { sessionId, prompt: [text(words)] }, options);
    return { agent, hello, sessionId, prompt, cancel: () => agent.notify(session.cancel, { sessionId }) };
  }

  it('answers a version that it does not know with version 1', async () => {
    expect((await editor({ run: () => NEVER })).hello.protocolVersion).toBe(1);
  });

  it('answers a cancel with "cancelled", even when stopping makes the agent fail', async () => {
    const run = vi.fn((_prompt, { signal }) =>
      concat(
        of({ type: 'run.start', run: 'r' }),
        new Observable((subscriber) =>
          signal.addEventListener('abort', () => {
            subscriber.next({ type: 'run.end', run: 'r', outcome: 'error', error: { message: 'Socket closed' } });
            subscriber.complete();
          }),
        ),
      ),
    );
    const { prompt, cancel } = await editor({ run });
    const turn = prompt('Hi');
    await until(() => expect(run).toHaveBeenCalled());
    await cancel();
    expect(await turn).toMatchObject({ stopReason: 'cancelled' });
  });

  it('takes a cancel that comes straight after its prompt', async () => {
    const { prompt, cancel } = await editor({ run: () => NEVER });
    const [response] = await Promise.all([prompt('Hi'), cancel()]);
    expect(response).toMatchObject({ stopReason: 'cancelled' });
  });

  it.each(['$/cancel_request', 'session/close'])('stops a turn at %s', async (method) => {
    const world = createWorld();
    const controller = new AbortController();
    const { agent, prompt, sessionId } = await editor(agents.pi(world));
    const turn = prompt('wait', { cancellationSignal: controller.signal });
    await world.blocked;
    if (method === session.close) await agent.request(session.close, { sessionId });
    else controller.abort();
    expect([(await turn).stopReason, world.aborts]).toEqual(['cancelled', 1]);
  });

  it('withdraws a request for permission whose answer is no longer wanted', async () => {
    const controller = new AbortController();
    const signals = [];
    const { prompt } = await editor(agents.pi(createWorld()), ({ signal }) => {
      signals.push(signal);
      controller.abort();
      return never();
    });
    await prompt('remove', { cancellationSignal: controller.signal });
    await until(() => expect(signals).toMatchObject([{ aborted: true }]));
  });
});
