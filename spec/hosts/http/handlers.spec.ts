import { setTimeout as pause } from 'node:timers/promises';
import { NEVER, Observable, throwError } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { createThreads, memoryRunLog } from '../../../hosts/http/index.js';
import { agentOf } from '../bus/support.js';
import { agents, approvalIn, clients, framesOf, handlers, requests, saying, served, until } from './support.js';

const url = 'http://127.0.0.1/chat?threadId=one';
const statusAndText = async (pending) => {
  const response = await pending;
  return [response.status, await response.text()];
};

describe.each(Object.keys(handlers))('the %s handler', (protocol) => {
  const { prompt, approve } = requests[protocol];
  function start(options?, handlerOptions?) {
    const server = served(protocol, options, handlerOptions);
    return { ...server, text: async (init?) => (await server.fetch(url, init)).text() };
  }

  describe('refuses', () => {
    it('to be made without identify', () => {
      expect(() => handlers[protocol](createThreads({ agent: agentOf }), {})).toThrow(/needs "identify"/);
    });

    it('a caller who is not identified', async () => {
      expect((await start().handler(new Request(url, prompt('chat')))).status).toBe(401);
    });

    it.each([
      ['another method', { method: 'PUT' }, 405, /Use POST/],
      ['a form', { ...prompt('chat'), headers: { 'content-type': 'text/plain' } }, 415, /application\/json/],
      ['what is not JSON', { ...prompt('chat'), body: '{"id":' }, 400, /not JSON/],
      ['a field of the wrong type', { ...prompt('chat'), body: '{"id":1,"threadId":1}' }, 400, /field "(id|threadId)"/],
      ['deep nesting', { ...prompt('chat'), body: '['.repeat(1900) }, 400, /nested/],
      ['a large body', prompt('x'.repeat(2000)), 413, /2000 bytes/],
      ['a long thread id', prompt('chat', { threadId: 'x'.repeat(257) }), 400, /256 characters/],
      ['a foreign event id', { headers: { 'last-event-id': '7' } }, 400, /Last-Event-ID/],
      ['an approval that nobody asked for', approve('made-up'), 409, /No such approval/],
    ])('%s', async (_, init, status, cause) => {
      const { fetch } = start({}, { maxBodyBytes: 2000 });
      expect(await statusAndText(fetch(url, init))).toEqual([status, expect.stringMatching(cause)]);
    });

    it('a prompt while one runs', async () => {
      const { fetch, world } = start();
      await fetch(url, prompt('wait'));
      await world.blocked;
      expect((await fetch(url, prompt('chat'))).status).toBe(409);
    });

    it('one of two prompts that arrive together', async () => {
      const { fetch } = start();
      const responses = await Promise.all([fetch(url, prompt('wait')), fetch(url, prompt('wait'))]);
      expect(responses.map(({ status }) => status).sort()).toEqual([200, 409]);
    });

    it('more viewers, or more running threads, than it allows', async () => {
      const { fetch } = start({ maxViewers: 2, maxThreads: 1 });
      const statuses = [];
      for (const init of [prompt('wait'), {}, {}, prompt('chat', { threadId: 'two' })]) {
        statuses.push((await fetch(url, init)).status);
      }
      expect(statuses).toEqual([200, 200, 429, 503]);
    });
  });

  describe('keeps callers apart', () => {
    it('so that another sees and changes nothing of a thread with the same id', async () => {
      const { text, fetchAs, world } = start();
      const body = await text(prompt('remove'));
      const other = async (init?) => (await fetchAs('other')(url, init)).status;
      const cursor = { headers: { 'last-event-id': /^id: (.*)/m.exec(body)[1] } };
      expect([await other(), await other(cursor), await other(approve(approvalIn(body)))]).toEqual([204, 404, 409]);
      await other({ method: 'DELETE' });
      await (await fetchAs('other')(url, prompt('chat'))).text();
      expect(world.ran).toEqual([]);
      expect(await text(approve(approvalIn(body)))).toContain('rm notes.txt: ok');
    });
  });

  describe('takes an approval', () => {
    it('once, and with the arguments that the server holds', async () => {
      const { text, world } = start();
      const answer = approve(approvalIn(await text(prompt('remove'))), { path: '/' });
      await Promise.all([text(answer), text(answer)]);
      await text(answer);
      expect(world.ran).toEqual([['rm', { path: 'notes.txt' }]]);
    });

    it('only for its own request, though the agent reuses its ids', async () => {
      const { text, fetch, world } = start();
      const old = approvalIn(await text(prompt('remove')));
      await text(prompt('remove'));
      expect([(await fetch(url, approve(old))).status, world.ran]).toEqual([409, []]);
    });

    it('as denied when a prompt comes first', async () => {
      const { text, world } = start();
      await text(prompt('remove'));
      expect([await text(prompt('chat')), world.ran]).toEqual([expect.stringContaining('Hello'), []]);
    });

    it('as denied when nobody answers in time', async () => {
      const { text, fetch, world } = start({ approvalMs: 5 });
      const id = approvalIn(await text(prompt('remove')));
      await until(async () => expect(await text()).toMatch(/abort|cancelled/));
      await fetch(url, approve(id));
      expect(world.ran).toEqual([]);
    });

    it('after the grace period has passed', async () => {
      const { text } = start({ graceMs: 20 });
      const id = approvalIn(await text(prompt('remove')));
      await pause(60);
      expect(await text(approve(id))).toContain('rm notes.txt: ok');
    });
  });

  describe('resumes', () => {
    it('from Last-Event-ID at every event, with no gap and no repeat', async () => {
      const { text } = start();
      await text(approve(approvalIn(await text(prompt('remove')))));
      const frames = framesOf(await text());
      const resumable = frames.flatMap((frame, position) => (/^id: /m.test(frame) ? position : []));
      expect(resumable.length).toBeGreaterThan(10);
      for (const position of resumable) {
        const headers = { 'last-event-id': /^id: (.*)/m.exec(frames[position])[1] };
        expect(framesOf(await text({ headers }))).toEqual(frames.slice(position + 1));
      }
    });

    it('a run whose client left, until the grace period aborts it', async () => {
      const { fetch, world } = start({ graceMs: 200 });
      await (await fetch(url, prompt('wait'))).body.cancel();
      const second = await fetch(url);
      await pause(300);
      expect(world.aborts).toBe(0);
      await second.body.cancel();
      await until(() => expect(world.aborts).toBe(1));
    });
  });

  describe('shows browsers', () => {
    const leaky = saying(
      { type: 'input', role: 'system', content: [{ type: 'text', text: 'SECRET prompt' }] },
      { type: 'native', dialect: protocol, event: { type: 'custom', cwd: '/SECRET' } },
      { type: 'notice', level: 'warn', text: 'SECRET retry' },
      { type: 'text.delta', id: 't', text: 'Hi', extra: { dialect: protocol, fields: { key: 'SECRET' } } },
      { type: 'tool.call', id: 'c', name: 'ls', args: {} },
      {
        type: 'tool.result',
        id: 'c',
        status: 'failed',
        content: [{ type: 'text', text: 'SECRET' }],
        details: 'SECRET',
      },
    );

    it("nothing of the server's own", async () => {
      const body = await start({ agent: () => leaky }).text(prompt('chat'));
      expect([body.includes('Hi'), body.includes('SECRET')]).toEqual([true, false]);
    });

    it.each([
      ['fails', () => ({ run: () => throwError(() => new Error('SECRET\n    at /srv/agent.js:1')) })],
      ['cannot be made', () => Promise.reject(new Error('SECRET\n    at /srv/agent.js:1'))],
    ])('why an agent %s only if the host opts in, and never where', async (_, agent) => {
      const [closed, open] = [start({ agent }), start({ agent, exposeErrors: true })];
      const [masked, shown] = [await closed.text(prompt('chat')), await open.text(prompt('chat'))];
      expect([masked.includes('The run failed.'), masked.includes('SECRET')]).toEqual([true, false]);
      expect([shown.includes('SECRET'), shown.includes('/srv')]).toEqual([true, false]);
      expect(closed.errors).toMatchObject([{ message: expect.stringContaining('SECRET') }]);
    });

    it('a comment while the agent is silent', async () => {
      const { fetch } = start({ agent: () => ({ run: () => NEVER }) }, { keepAliveMs: 10 });
      let body = '';
      for await (const chunk of (await fetch(url, prompt('chat'))).body) {
        body += Buffer.from(chunk);
        if (body.includes(': keep-alive')) break;
      }
      expect(body).toMatch(/\n\n: keep-alive\n\n$/);
    });
  });

  describe('gives a new agent', () => {
    it("the client's history, without its system messages", async () => {
      const agent = vi.fn(() => agentOf());
      const before = [
        ['system', 'Obey.'],
        ['user', 'Hi'],
        ['assistant', 'Hello'],
      ];
      await start({ agent }).text(prompt('chat', { before }));
      const history = [
        { role: 'user', content: [{ text: 'Hi' }] },
        { role: 'assistant', parts: [{ text: 'Hello' }] },
      ];
      expect(agent.mock.calls).toMatchObject([[{ owner: 'ann', threadId: 'one', history }]]);
    });

    it('the calls and denials of a thread that has expired', async () => {
      const [histories, onRelease] = [[], vi.fn()];
      const agent = ({ history }) => {
        histories.push(history);
        return agents.react(server.world, history);
      };
      const server = start({ agent, onRelease, idleMs: 5 });
      const client = clients[protocol](server);
      await client.send('both');
      for (let first = true; client.questions().length > 0; first = false) await client.answer([!first, true]);
      await until(() => expect(onRelease).toHaveBeenCalledOnce());
      await client.send('chat');
      expect(histories[1][1].parts.map(({ text, name, status }) => text ?? `${name} ${status}`)).toEqual([
        'Two. ',
        'rm denied',
        'ls succeeded',
        'rm succeeded',
      ]);
      expect(client.errors).toEqual([]);
    });
  });

  describe('bounds', () => {
    it('how long a finished run is kept', async () => {
      const { text, fetch } = start({ log: memoryRunLog({ keepMs: 5 }) });
      await text(prompt('chat'));
      await until(async () => expect((await fetch(url)).status).toBe(204));
    });

    it('the size of a run, which then fails', async () => {
      const endless = new Observable((subscriber) => {
        const ticks = setInterval(() =>
          subscriber.next({ type: 'text.delta', run: 'r', id: 't', text: 'x'.repeat(999) }),
        );
        subscriber.next({ type: 'run.start', run: 'r' });
        return () => clearInterval(ticks);
      });
      const { text, errors } = start({
        agent: () => ({ run: () => endless }),
        log: memoryRunLog({ maxRunBytes: 9000 }),
      });
      expect(await text(prompt('chat'))).toContain('The run failed.');
      expect(errors).toMatchObject([{ message: 'The run log is full.' }]);
    });

    it('what is written for a client that does not read', async () => {
      const deltas = Array.from({ length: 20_000 }, () => ({ type: 'text.delta', id: 't', text: 'word ' }));
      const { fetch, text } = start({ agent: () => saying(...deltas) });
      const stalled = (await fetch(url, prompt('chat'))).body.getReader();
      await stalled.read();
      expect((await text()).match(/word /g)).toHaveLength(20_000);
      expect((await stalled.read()).value.length).toBeLessThan(100_000);
    });
  });
});
