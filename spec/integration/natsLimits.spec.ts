import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { jetStreamRunLog, natsTransport } from '../../hosts/nats/index.js';
import { until } from '../hosts/http/support.js';
import { startNats } from './support/nats.js';

const maxPayload = 16 * 1024;
const { signal } = new AbortController();
let nats: Awaited<ReturnType<typeof startNats>>;
let prefixes = 0;
beforeAll(async () => {
  nats = await startNats(`max_payload: ${maxPayload}`);
});
afterAll(() => nats.stop());

describe('the bus', () => {
  const ping = { subject: 'a.ping', payload: {} };

  async function join(prefix, server = nats) {
    const connection = await server.connect();
    const transport = await natsTransport(connection, { prefix, discoveryMs: 50 });
    async function respond(answer, filter?) {
      transport.respond({ subject: ping.subject, priority: 0, filter, answer });
      await connection.flush();
    }
    return { connection, transport, respond };
  }

  async function pair(answer, server = nats) {
    const prefix = `bus${++prefixes}`;
    const [asker, handler] = [await join(prefix, server), await join(prefix, server)];
    await handler.respond(answer);
    await asker.connection.flush();
    return { asker, handler, ask: (given = signal) => asker.transport.request(ping, given) };
  }

  it('tells a newcomer of more handlers than fit in one message', async () => {
    const prefix = `bus${++prefixes}`;
    const { respond } = await join(prefix);
    const ids = Array.from({ length: 300 }, (_, count) => `${'語'.repeat(100)}${count}`);
    for (const agentId of ids) await respond(async () => ({ response: agentId }), { agentId });
    const { transport } = await join(prefix);
    for (const agentId of [ids[0], ids.at(-1)]) {
      const asking = () => transport.request({ ...ping, payload: { agentId } }, signal);
      await until(async () => expect(await asking()).toEqual({ response: agentId }));
    }
  });

  it('keeps nothing of a handler that is too large to announce', async () => {
    const { transport, respond } = await join(`bus${++prefixes}`);
    const agentId = 'x'.repeat(maxPayload);
    await expect(respond(async () => ({ response: 1 }), { agentId })).rejects.toThrow(/max_payload/);
    expect(await transport.request({ ...ping, payload: { agentId } }, signal)).toBeUndefined();
  });

  it('refuses an event, a request and an answer over max_payload, and goes on', async () => {
    const large = { ...ping, payload: 'x'.repeat(maxPayload) };
    const responses = [large.payload, 'small'];
    const { asker, ask } = await pair(async () => ({ response: responses.shift() }));
    expect(() => asker.transport.publish(large)).toThrow(/max_payload/);
    await expect(asker.transport.request(large, signal)).rejects.toThrow(/max_payload/);
    expect((await ask()).error.message).toMatch(/max_payload/);
    expect(await ask()).toEqual({ response: 'small' });
  });

  it('learns from "no responders" that a process has gone', async () => {
    const { handler, ask } = await pair(async () => ({ response: 1 }));
    expect(await ask()).toEqual({ response: 1 });
    await handler.connection.drain();
    expect(await ask()).toBeUndefined();
  });

  it('gets no such reply while a monitor subscribes to everything', async () => {
    const { asker, handler, ask } = await pair(async () => ({ response: 1 }));
    const monitor = asker.connection.subscribe('>');
    onTestFinished(() => monitor.drain());
    await handler.connection.drain();
    const deadline = AbortSignal.timeout(300);
    expect([await ask(deadline), deadline.aborted]).toEqual([undefined, true]);
  });

  it.each(['close', 'drain'])("fails a waiting request at its own connection's %s", async (method) => {
    const answer = vi.fn(() => new Promise(() => {}));
    const { asker, ask } = await pair(answer);
    const refused = expect(ask(AbortSignal.timeout(3000))).rejects.toThrow(/connection closed/);
    await until(() => expect(answer).toHaveBeenCalled());
    await asker.connection[method]();
    await refused;
  });

  it('stops a handler whose connection has closed', async () => {
    const answer = vi.fn(() => new Promise(() => {}));
    const { handler, ask } = await pair(answer);
    void ask().catch(() => {});
    await until(() => expect(answer).toHaveBeenCalled());
    await handler.connection.close();
    await until(() => expect(answer.mock.calls[0][1].aborted).toBe(true));
  });

  it('loses an event that is sent while the server is down', async () => {
    const server = await startNats();
    onTestFinished(() => server.stop());
    const { connection, transport } = await join('outage', server);
    const heard = [];
    transport.listen({ pattern: ping.subject, filter: undefined, receive: ({ payload }) => heard.push(payload) });
    await server.kill();
    transport.publish({ ...ping, payload: 'during' });
    // The client empties its buffer at each attempt to reconnect.
    for await (const { type } of connection.status()) if (type === 'reconnecting') break;
    await server.start();
    await until(() => connection.flush());
    transport.publish({ ...ping, payload: 'after' });
    await connection.flush();
    expect(heard).toEqual(['after']);
  });

  it('knows of a handler that was added while the server was down', async () => {
    const server = await startNats();
    onTestFinished(() => server.stop());
    const { handler, ask } = await pair(async () => undefined, server);
    await server.kill();
    handler.transport.respond({ ...ping, priority: 1, filter: undefined, answer: async () => ({ response: 1 }) });
    await server.start();
    await until(async () => expect(await ask(AbortSignal.timeout(200))).toEqual({ response: 1 }));
  });
});

describe('the run log', () => {
  const address = { thread: 'thread', run: 'run' };
  const said = (text) => ({ segment: 0, event: { type: 'text.delta', run: 'r', id: 't', text } });
  const last = { segment: 0, final: true };

  async function open(options = {}) {
    const prefix = options.prefix ?? `log${++prefixes}`;
    const connection = await nats.connect();
    const log = await jetStreamRunLog(connection, { prefix, maxBytes: 2 ** 22, outageMs: 500, ...options });
    const onFailure = vi.fn();
    const writer = log.write(address, { onWatched() {}, onFailure });
    async function read() {
      const entries = [];
      for await (const batch of log.read(address, AbortSignal.timeout(5000))) entries.push(...batch);
      return entries;
    }
    async function write(...entries) {
      for (const entry of entries) writer.append(entry);
      await until(async () => expect(await log.find('thread')).toBeDefined());
    }
    return { prefix, connection, log, writer, onFailure, read, write };
  }

  it("cuts a run to fit the server's max_payload", async () => {
    const { writer, read, onFailure } = await open();
    const entries = [said('語'.repeat(50_000)), said('👋"'.repeat(20_000)), last];
    for (const entry of entries) writer.append(entry);
    expect([(await read()).length, onFailure.mock.calls]).toEqual([entries.length, []]);
    expect(await read()).toEqual(entries);
  });

  it("refuses a prefix whose stream's name another prefix has taken", async () => {
    await open({ prefix: 'one.two' });
    await expect(open({ prefix: 'one_two' })).rejects.toThrow(/one_two-runs/);
  });

  it('stores a retry once within the duplicate window, and reads it once after', async () => {
    const { prefix, connection, write, read } = await open();
    await write(said('a'));
    const { streams } = await jetstreamManager(connection);
    const { subject, data, header } = await streams.getMessage(`${prefix}-runs`, { seq: 1 });
    const client = jetstream(connection);
    expect(await client.publish(subject, data, { msgID: header.get('Nats-Msg-Id') })).toMatchObject({
      duplicate: true,
    });
    await client.publish(subject, data);
    await write(said('b'), last);
    expect(await read()).toEqual([said('a'), said('b'), last]);
  });

  it('forgets a run after keepMs, which may be shorter than the duplicate window', async () => {
    const { log, write } = await open({ keepMs: 1000 });
    await write(said('a'), last);
    await vi.waitFor(async () => expect(await log.find('thread')).toBeUndefined(), 10_000);
  });

  it('drops the oldest pieces at maxBytes, and refuses to replay a run that has lost its start', async () => {
    const { log, write, read } = await open({ maxBytes: 4 * maxPayload });
    await write(said('x'.repeat(8 * maxPayload)), last);
    await until(async () => expect(await log.find('thread')).toMatchObject({ final: true }));
    await expect(read()).rejects.toThrow(/expired/);
  });

  it('fails a run whose connection has closed', async () => {
    const { connection, writer, write, onFailure } = await open({ outageMs: 600_000 });
    await write(said('a'));
    await connection.close();
    writer.append(last);
    await until(() => expect(onFailure).toHaveBeenCalledOnce());
  });
});
