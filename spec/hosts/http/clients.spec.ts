// What the handlers take for granted about the real clients.
import { lastAssistantMessageIsCompleteWithApprovalResponses, UI_MESSAGE_STREAM_HEADERS, validateUIMessages } from 'ai';
import { Observable } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { memoryRunLog } from '../../../hosts/http/index.js';
import { agents, clients, requests, saying, served } from './support.js';

const run = 'top';
const text = (said) => [{ type: 'text', text: said }];

/** An agent that asks about one call, and then does as `after` says. */
const asking = (after) => ({
  run: (_, { approve, signal }) =>
    new Observable((subscriber) => {
      const emit = (type, fields?) => subscriber.next({ type, run, ...fields });
      const call = { id: 'c', name: 'rm', args: { path: 'a' } };
      emit('run.start');
      emit('tool.call', call);
      emit('usage', { usage: { input: 10, output: 1, cacheRead: 5 } });
      void approve({ ...call, call: 'c', signal }).then(() => {
        after(emit);
        subscriber.complete();
      });
    }),
});

/** The history that a new server is given by a client that has had these events from another. */
async function historyAfter(protocol, ...events) {
  let server = served(protocol, { agent: () => saying(...events) });
  const client = clients[protocol]({ fetch: (url, init) => server.fetch(url, init) });
  await client.send('One');
  const histories = [];
  const agent = ({ history }) => histories.push(history) && saying();
  server = served(protocol, { agent });
  await client.send('Two');
  return histories[0];
}

describe.each(Object.keys(clients))('the history from the %s client', (protocol) => {
  const partsAfter = async (...events) => (await historyAfter(protocol, ...events)).flatMap(({ parts = [] }) => parts);

  it('has signatures, and says which stands for redacted reasoning', async () => {
    const parts = await partsAfter(
      { type: 'reasoning.start', id: 'r' },
      { type: 'signature', of: 'reasoning', id: 'r', signature: 'R', redacted: true },
      { type: 'reasoning.end', id: 'r' },
      { type: 'text.delta', id: 't', text: 'Hi' },
      { type: 'signature', of: 'text', id: 't', signature: 'T' },
    );
    expect(parts).toMatchObject([
      { signature: 'R', redacted: true },
      { text: 'Hi', signature: 'T' },
    ]);
  });

  it('has a call as it was made, and makes none of one that was cut off', async () => {
    const parts = await partsAfter(
      { type: 'tool.input.start', id: 'a', name: 'ls' },
      { type: 'tool.input.delta', id: 'a', text: "{path:'a'}" },
      { type: 'tool.call', id: 'a', name: 'ls', args: { path: 'a' } },
      { type: 'tool.input.start', id: 'b', name: 'rm' },
      { type: 'tool.input.cut', id: 'b' },
    );
    expect(parts.map(({ status, args }) => [status, args])).toEqual([
      ['requested', { path: 'a' }],
      ['cut', undefined],
    ]);
  });

  it("does not take a tool's progress for its result", async () => {
    const parts = await partsAfter(
      { type: 'tool.call', id: 'a', name: 'ls', args: {} },
      { type: 'tool.progress', id: 'a', text: 'Half' },
    );
    expect(parts).toMatchObject([{ status: 'requested' }]);
  });
});

describe("the AI SDK's client", () => {
  it("gets the headers of the SDK's own server, but for caching and the connection", async () => {
    const { headers } = await served('ai-sdk').fetch('http://127.0.0.1/', requests['ai-sdk'].prompt('chat'));
    const { connection, 'cache-control': _, ...wanted } = UI_MESSAGE_STREAM_HEADERS;
    expect(Object.fromEntries(headers)).toMatchObject(wanted);
  });

  it('gives back what the user said in the middle of a run', async () => {
    const history = await historyAfter(
      'ai-sdk',
      { type: 'input', role: 'user', content: text('One') },
      { type: 'text.delta', id: 'a', text: 'Left' },
      { type: 'step.end' },
      { type: 'input', role: 'user', content: text('No, right') },
      { type: 'text.delta', id: 'b', text: 'Right' },
    );
    expect(history.map(({ content, parts = content }) => parts[0].text)).toEqual(['One', 'Left', 'No, right', 'Right']);
  });

  it('gives back a refusal that it never sent, with its reason', async () => {
    let server = served('ai-sdk');
    const client = clients['ai-sdk']({ fetch: (url, init) => server.fetch(url, init) });
    await client.send('remove');
    await client.chat.addToolApprovalResponse({ id: client.questions()[0], approved: false, reason: 'Keep it' });
    const histories = [];
    server = served('ai-sdk', { agent: ({ history }) => histories.push(history) && saying() });
    await client.send('chat');
    expect(histories[0].at(-1).parts).toMatchObject([{ status: 'denied', result: { content: text('Keep it') } }]);
  });

  it.each(['regenerate', 'sendMessage'])(
    'can %s() a prompt that never arrived, to an agent that cannot go back',
    async (retry) => {
      const server = served('ai-sdk', { agent: () => agents.pi(server.world) });
      let isOffline = false;
      const fetch = (url, init) => (isOffline ? Promise.reject(new Error('Offline')) : server.fetch(url, init));
      const client = clients['ai-sdk']({ fetch });
      await client.send('chat');
      isOffline = true;
      await client.send('list');
      isOffline = false;
      await client.chat[retry]();
      expect([client.errors, client.said().at(-1)]).toEqual([['Offline'], 'text: Found it.']);
    },
  );

  it('holds the usage of a whole run that an approval divided', async () => {
    const agent = () =>
      asking((emit) => {
        emit('tool.result', { id: 'c', status: 'succeeded', content: text('ok') });
        emit('usage', { usage: { input: 3, output: 2 } });
        emit('run.end', { outcome: 'completed' });
      });
    const client = clients['ai-sdk'](served('ai-sdk', { agent }));
    await client.send('Go');
    await client.answer([true]);
    expect(client.chat.lastMessage.metadata).toEqual({ 'agent-rx': { usage: { input: 13, output: 3, cacheRead: 5 } } });
  });

  describe('that sends answers automatically', () => {
    /** Approves all that it is asked. Gives the client once it is at rest, and how many requests it made. */
    async function approving(prompt, options?) {
      const server = served('ai-sdk', options);
      let sent = 0;
      const client = clients['ai-sdk']({ fetch: (url, init) => ++sent && server.fetch(url, init) });
      await client.send(prompt);
      while (client.questions().length > 0) {
        for (const id of client.questions()) await client.chat.addToolApprovalResponse({ id, approved: true });
        client.chat.sendAutomaticallyWhen = lastAssistantMessageIsCompleteWithApprovalResponses;
        await client.chat.sendMessage();
        client.chat.sendAutomaticallyWhen = undefined;
      }
      return { client, sent };
    }

    it('sends each once, and ends with a history that the SDK accepts', async () => {
      const { client, sent } = await approving('twice');
      await validateUIMessages(client.chat);
      expect([sent, client.errors, client.said().at(-1)]).toEqual([3, [], 'text: Done.']);
    });

    it('does not send one again when the run is aborted before the result', async () => {
      const { client, sent } = await approving('Go', {
        agent: () => asking((emit) => emit('run.end', { outcome: 'aborted' })),
      });
      expect([sent, client.errors]).toEqual([2, []]);
    });
  });
});

describe("AG-UI's client", () => {
  it('sends a new prompt past an interrupt only with an entry for it, and even a yes there runs nothing', async () => {
    const server = served('ag-ui');
    const client = clients['ag-ui'](server);
    await client.send('remove');
    await expect(client.send('chat')).rejects.toThrow(/pending interrupt/);
    await client.answer([true]);
    expect([server.world.ran, client.questions(), client.said().at(-1)]).toEqual([
      [],
      [],
      expect.stringMatching(/Hello/),
    ]);
  });

  it('keeps an interrupt that it has answered when the run then fails', async () => {
    const agent = () => asking((emit) => emit('run.end', { outcome: 'error' }));
    const client = clients['ag-ui'](served('ag-ui', { agent }));
    await client.send('Go');
    const asked = client.questions();
    await client.answer([true]);
    expect([client.errors.length, asked.length, client.questions()]).toEqual([1, 1, asked]);
  });

  it('has its earlier messages unchanged after a replay', async () => {
    const client = clients['ag-ui'](served('ag-ui'));
    const earlier = { id: 'old', role: 'assistant', content: 'Hi', metadata: { rating: null } };
    client.agent.addMessage(earlier);
    await client.send('chat');
    await client.reconnect();
    expect(client.agent.messages[0]).toEqual(earlier);
  });
});

it('does not run an AG-UI prompt again that is repeated after its log has expired', async () => {
  const run = vi.fn(saying().run);
  const { fetch } = served('ag-ui', { agent: () => ({ run }), log: memoryRunLog({ keepMs: 1 }) });
  const post = requests['ag-ui'].prompt('Pay');
  await (await fetch('http://localhost/', post)).text();
  await vi.waitUntil(async () => (await fetch('http://localhost/?threadId=one')).status === 204);
  expect((await fetch('http://localhost/', post)).status).toBe(400);
  expect(run).toHaveBeenCalledOnce();
});
