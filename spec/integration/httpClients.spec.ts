import { getRequestListener } from '@hono/node-server';
import { describe, expect, it } from 'vitest';
import { agents, clients, framesOf, served, until } from '../hosts/http/support.js';
import { listen } from '../support/browser.js';

const pairs = Object.keys(agents).flatMap((agent) => Object.keys(clients).map((protocol) => [agent, protocol]));
const greeting = [
  'user: chat',
  'reasoning: A greeting, so greet back.',
  'text: Hello there! How can I help you today? 👋',
];
const twice = [
  'user: twice',
  'reasoning: One first.',
  'text: First. ',
  'call: rm notes.txt ran',
  'text: Next. ',
  'call: rm notes.txt ran',
  'text: Done.',
];

describe.each(pairs)('the %s agent behind the %s client', (agent, protocol) => {
  async function start() {
    const server = served(protocol, { agent: () => agents[agent](server.world) });
    const url = `${await listen(getRequestListener(server.handler, { overrideGlobalObjects: false }))}/chat`;
    const asAnn = (address, init?) => fetch(address, { ...init, headers: { ...init?.headers, 'x-user': 'ann' } });
    const connect = (options?) => clients[protocol]({ url, fetch: asAnn, ...options });
    return { world: server.world, client: connect(), connect, asAnn };
  }

  it('chats, and then takes a second turn', async () => {
    const { client } = await start();
    await client.send('chat');
    await client.send('list');
    expect(client.said()).toEqual([
      ...greeting,
      'user: list',
      'text: Looking. ',
      'call: ls notes.txt ran',
      'text: Found it.',
    ]);
    expect(client.errors).toEqual([]);
  });

  it.each([
    ['approves', true, 'call: rm notes.txt ran'],
    ['denies', false, 'call: rm notes.txt'],
  ])('%s a call', async (_, verdict, line) => {
    const { client, world } = await start();
    await client.send('remove');
    expect([client.questions().length, world.ran]).toEqual([1, []]);
    await client.answer([verdict]);
    expect(client.said()).toEqual(['user: remove', line, 'text: Finished.']);
    expect([world.ran.length, client.errors]).toEqual([Number(verdict), []]);
  });

  it('answers two approvals of one step, each in its own way', async () => {
    const { client, world } = await start();
    const verdicts = [false, true];
    await client.send('both');
    while (client.questions().length > 0) await client.answer(verdicts.splice(0, client.questions().length));
    expect(client.said()).toEqual([
      'user: both',
      'text: Two. ',
      'call: rm notes.txt',
      'call: ls notes.txt ran',
      'call: rm old.txt ran',
      'text: Done.',
    ]);
    expect(world.ran.map(([name, { path }]) => `${name} ${path}`).sort()).toEqual(['ls notes.txt', 'rm old.txt']);
    expect([verdicts, client.errors]).toEqual([[], []]);
  });

  it('keeps the calls of two turns apart when the agent reuses an id', async () => {
    const { client } = await start();
    for (const verdict of [true, false]) {
      await client.send('remove');
      await client.answer([verdict]);
    }
    expect(client.said().filter((line) => line.startsWith('call'))).toEqual([
      'call: rm notes.txt ran',
      'call: rm notes.txt',
    ]);
  });

  it('cancels a running tool, and can be prompted again', async () => {
    const { client, world } = await start();
    const sent = client.send('wait');
    await world.blocked;
    expect((await client.cancel()).status).toBe(204);
    await sent;
    await until(() => expect(world.aborts).toBe(1));
    await client.send('chat');
    expect(client.said()).toEqual(['user: wait', 'call: sleep notes.txt', ...greeting]);
  });

  it('shows a failure as one, with the text before it', async () => {
    const { client } = await start();
    await client.send('fail');
    expect([client.said(), client.errors]).toEqual([['user: fail', 'text: I was about to'], ['The run failed.']]);
  });

  it('ends with the same transcript after a reconnect at every event', async () => {
    const { connect, asAnn, world } = await start();
    let rounds = 0;
    for (let wasCut = true; wasCut; rounds++) {
      let left = rounds;
      let mustReconnect = false;
      wasCut = false;
      const cutting = async (address, init) => {
        const response = await asAnn(address, init);
        const frames = framesOf(await response.text());
        const cuts = !wasCut && left < frames.length;
        if (cuts) [wasCut, mustReconnect] = [true, true];
        const body = (cuts ? frames.slice(0, left) : frames).join('');
        left -= frames.length;
        return new Response(body, response);
      };
      const client = connect({ fetch: cutting, threadId: `cut-${rounds}` });
      const persist = async (action) => {
        await action.catch((error) => mustReconnect || Promise.reject(error));
        if (mustReconnect) await client.reconnect();
        mustReconnect = false;
      };
      await persist(client.send('twice'));
      await persist(client.answer([true]));
      await persist(client.answer([true]));
      expect(client.said(), `cut after ${rounds} events`).toEqual(twice);
    }
    expect(rounds).toBeGreaterThan(25);
    expect(world.ran).toHaveLength(rounds * 2);
  });

  it('shows a second tab the whole run, and lets it approve', async () => {
    const { client, connect } = await start();
    await client.send('twice');
    await client.answer([true]);
    const tab = connect();
    await tab.reconnect();
    await tab.answer([true]);
    // The first tab's answer comes too late to count.
    await client.answer([false]);
    await client.reconnect();
    const reply = ({ said }) => said().filter((line) => !line.startsWith('user'));
    expect([reply(tab), client.said()]).toEqual([twice.slice(1), twice]);
  });
});
