import * as acp from '@agentclientprotocol/sdk';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fromAcpAgent, serveAcp } from '../../../hosts/acp/index.js';
import { ofType, summaryOfRuns } from '../../support/run.js';
import { all, allow, createWorld, deny } from '../bridges/support/world.js';
import { agents, until } from '../http/support.js';
import { pipes } from './pipes.js';

const { initialize, session } = acp.methods.agent;

function serving(name, beforeSession = () => {}) {
  const world = createWorld();
  const [stream, clientEnd] = pipes();
  const server = serveAcp({ agent: () => beforeSession() ?? agents[name](world), stream });
  onTestFinished(() => server.close());
  return { world, server, stream: clientEnd };
}

describe.each(Object.keys(agents))('the %s agent behind the ACP client', (name) => {
  async function editor(...choices) {
    const { world, server, stream } = serving(name);
    const calls = new Map();
    let text = '';
    const { agent } = acp
      .client({ name: 'editor' })
      .onNotification(acp.methods.client.session.update, ({ params: { update } }) => {
        if (update.sessionUpdate === 'agent_message_chunk') text += update.content.text;
        if (update.toolCallId) calls.set(update.toolCallId, { ...calls.get(update.toolCallId), ...update });
      })
      .onRequest(acp.methods.client.session.requestPermission, async ({ params: { options, toolCall } }) => {
        expect(calls.has(toolCall.toolCallId)).toBe(true);
        const choice = await choices.shift();
        return {
          outcome: { outcome: 'selected', optionId: options.find(({ kind }) => kind === choice)?.optionId ?? choice },
        };
      })
      .connect(stream);
    await agent.request(initialize, { protocolVersion: acp.PROTOCOL_VERSION });
    const { sessionId } = await agent.request(session.new, { cwd: '/', mcpServers: [] });
    return {
      world,
      server,
      calls,
      prompt: async (words) =>
        (await agent.request(session.prompt, { sessionId, prompt: [{ type: 'text', text: words }] })).stopReason,
      cancel: () => agent.notify(session.cancel, { sessionId }),
      seen: () => [text, ...[...calls.values()].map(({ status }) => status)],
    };
  }

  it.each([
    ['allow_once', 'completed', 1],
    ['reject_once', 'failed', 0],
    ['an option that was not offered', 'failed', 0],
  ])('takes %s', async (choice, status, runs) => {
    const { prompt, seen, world } = await editor(choice);
    expect([await prompt('remove'), seen(), world.ran.length]).toEqual(['end_turn', ['Finished.', status], runs]);
  });

  it('asks about two calls of one step', async () => {
    const { prompt, seen } = await editor('reject_once', 'allow_once');
    await prompt('both');
    expect(seen()).toEqual(['Two. Done.', 'failed', 'completed', 'completed']);
  });

  it('gives the calls of a second turn ids of their own', async () => {
    const { prompt, seen } = await editor('allow_once', 'reject_once');
    await prompt('remove');
    await prompt('remove');
    expect(seen()).toEqual(['Finished.Finished.', 'completed', 'failed']);
  });

  it('cancels a running tool, refusing another prompt until then', async () => {
    const { prompt, cancel, world } = await editor();
    const turn = prompt('wait');
    await world.blocked;
    await expect(prompt('chat')).rejects.toThrow(/in progress/);
    await cancel();
    expect([await turn, await prompt('chat'), world.aborts]).toEqual(['cancelled', 'end_turn', 1]);
  });

  it('cancels without waiting for a permission', async () => {
    const { prompt, cancel, calls, world } = await editor(new Promise(() => {}));
    const turn = prompt('remove');
    await until(() => expect(calls.size).toBe(1));
    await cancel();
    expect([await turn, world.ran]).toEqual(['cancelled', []]);
  });

  it('answers a failure with an error, after the text', async () => {
    const { prompt, seen } = await editor();
    await expect(prompt('fail')).rejects.toThrow(/quota exceeded/);
    expect(seen()).toEqual(['I was about to']);
  });

  it('aborts the run when the connection ends', async () => {
    const { prompt, server, world } = await editor();
    prompt('wait').catch(() => {});
    await world.blocked;
    server.close();
    await until(() => expect(world.aborts).toBe(1));
  });
});

describe('fromAcpAgent', () => {
  function connected() {
    const { world, stream } = serving('pi');
    const agent = fromAcpAgent(stream);
    onTestFinished(agent.close);
    return { world, agent };
  }

  it.each([
    ['allows', allow, 'succeeded'],
    ['denies', deny, 'denied'],
    ['is missing', undefined, 'denied'],
  ])('reports the call when the approver %s', async (_, approve, status) => {
    const events = await all(connected().agent.run('remove', { approve }));
    expect(ofType(events, 'tool.result')).toMatchObject([{ status }]);
    expect(summaryOfRuns(events)).toMatchObject({ text: 'Finished.', outcome: 'completed', tools: [{ name: 'rm' }] });
  });

  it('cancels, fails and goes on in one session', async () => {
    const { agent, world } = connected();
    const controller = new AbortController();
    void world.blocked.then(() => controller.abort());
    const outcomes = [];
    for (const [prompt, options] of [['wait', controller], ['fail'], ['chat']]) {
      outcomes.push(summaryOfRuns(await all(agent.run(prompt, { signal: options?.signal }))).outcome);
    }
    expect([outcomes, world.aborts]).toEqual([['aborted', 'error', 'completed'], 1]);
  });

  it('asks again for a session that could not be opened', async () => {
    const refusals = [Promise.reject(new Error('Not yet'))];
    refusals[0].catch(() => {});
    const agent = fromAcpAgent(serving('pi', () => refusals.pop()).stream);
    await all(agent.run('chat')).catch(() => {});
    expect([refusals, summaryOfRuns(await all(agent.run('chat'))).outcome]).toEqual([[], 'completed']);
  });

  it('does not show a lost connection as a success', async () => {
    const { agent, world } = connected();
    void world.blocked.then(agent.close);
    const events = [];
    await agent
      .run('wait')
      .forEach((event) => void events.push(event))
      .catch(() => {});
    expect(events.at(-1)).toMatchObject({ type: 'run.end', outcome: 'error' });
  });
});
