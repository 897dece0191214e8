// What an agent may do while its run waits for approval, as the real clients see it.
import { setTimeout as pause } from 'node:timers/promises';
import { Observable } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { agents, clients, served } from './support.js';

function playing(play) {
  const run = (_, { approve, signal }) =>
    new Observable((subscriber) => {
      const emit = (type, fields?, run = 'top') => subscriber.next({ type, run, ...fields });
      async function gated(id, run = 'top') {
        const args = { path: id };
        emit('tool.call', { id, name: 'rm', args }, run);
        emit('approval.request', { id, call: id }, run);
        await approve({ id, call: id, name: 'rm', args, signal });
        emit('tool.result', { id, status: 'succeeded', content: [{ type: 'text', text: `rm ${id}: ok` }] }, run);
      }
      emit('run.start');
      play({ emit, gated }).then(
        () => {
          emit('run.end', { outcome: 'completed' });
          subscriber.complete();
        },
        (error) => subscriber.error(error),
      );
    });
  return { agent: () => ({ run }) };
}

async function approvingAll(protocol, play) {
  const client = clients[protocol](served(protocol, playing(play)));
  await client.send('Go');
  while (client.questions().length > 0 && client.errors.length === 0) {
    await pause(60);
    await client.answer([true, true]);
  }
  return client;
}

describe.each(Object.keys(clients))('the %s client', (protocol) => {
  it('is asked next about a request that came while the run was parked', async () => {
    const client = await approvingAll(protocol, async ({ emit, gated }) => {
      const first = gated('a');
      await pause(20);
      emit('text.delta', { id: 't', text: 'And.' });
      await Promise.all([first, gated('b')]);
    });
    expect([client.said(), client.errors]).toEqual([
      ['user: Go', 'call: rm a ran', 'text: And.', 'call: rm b ran'],
      [],
    ]);
  });

  it('gets the whole of arguments that were streaming at a request', async () => {
    const client = await approvingAll(protocol, async ({ emit, gated }) => {
      emit('tool.input.start', { id: 'b', name: 'ls' });
      emit('tool.input.delta', { id: 'b', text: '{"path":' });
      const first = gated('a');
      await pause(20);
      emit('tool.input.delta', { id: 'b', text: '"b"}' });
      emit('tool.call', { id: 'b', name: 'ls', args: { path: 'b' } });
      await first;
    });
    expect(client.said().slice(1, 2)).toEqual(['call: ls b']);
  });

  it('learns from its answer that the run has failed meanwhile', async () => {
    const client = await approvingAll(protocol, async ({ gated }) => {
      void gated('a');
      await pause(20);
      throw new Error('Gone');
    });
    expect(client.errors).toEqual(['The run failed.']);
  });

  it("is not told why the server's own approver said no", async () => {
    const agent = () => {
      const inner = agents.react(server.world);
      return {
        run: (prompt, options) => inner.run(prompt, { ...options, approve: () => Promise.reject(new Error('SECRET')) }),
      };
    };
    const server = served(protocol, { agent });
    await clients[protocol](server).send('remove');
    const body = await (await server.fetch('http://127.0.0.1/?threadId=one')).text();
    expect([body.includes('Finished'), body.includes('SECRET')]).toEqual([true, false]);
  });
});

it("a sub-agent's approved call gets its result, and the sub-agent is not finished until then", async () => {
  const server = served(
    'ag-ui',
    playing(async ({ emit, gated }) => {
      emit('run.start', { parent: { run: 'top' }, agent: 'scout' }, 'sub');
      await gated('a', 'sub');
      emit('run.end', { outcome: 'completed' }, 'sub');
    }),
  );
  const client = clients['ag-ui'](server);
  const endings = [];
  client.agent.subscribe({
    onEvent: ({ event }) => void (event.type === 'SUBAGENT_FINISHED' && endings.push(event.outcome?.type)),
  });
  await client.send('Go');
  await client.answer([true]);
  expect(client.said()).toEqual(['user: Go', 'call: rm a ran', 'call: rm a']);
  expect(endings).toEqual(['suspended', 'success']);
});

describe("the AI SDK's regenerate", () => {
  async function regenerated(prompt, agent) {
    const server = served('ai-sdk', { agent: (thread) => agent(server.world, thread) });
    const client = clients['ai-sdk'](server);
    await client.send('list');
    await client.send(prompt);
    await client.chat.regenerate();
    return client;
  }

  it('makes the agent again, from the history before that message', async () => {
    const made = [];
    const client = await regenerated('chat', (world, { history }) => made[made.push(agents.react(world, history)) - 1]);
    const prompts = made.at(-1).history.flatMap(({ role, text }) => (role === 'user' ? text : []));
    expect([prompts, client.errors]).toEqual([['list', 'chat'], []]);
  });

  it('is refused for an agent that takes no history, unless it retries a failure', async () => {
    expect((await regenerated('chat', agents.pi)).errors).toEqual([expect.stringMatching(/cannot go back/)]);
    expect((await regenerated('fail', agents.pi)).errors).toEqual(['The run failed.', 'The run failed.']);
  });
});
