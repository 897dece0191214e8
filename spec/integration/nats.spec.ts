import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { jetstream } from '@nats-io/jetstream';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { jetStreamRunLog, natsTransport } from '../../hosts/nats/index.js';
import { digestOf } from '../../hosts/nats/subjects.js';
import { bridgeContract } from '../hosts/bus/contract.js';
import { logContract } from '../hosts/http/logContract.js';
import { approvalIn, clients, requests, served, until } from '../hosts/http/support.js';
import { busContract } from '../lib/bus/contract.js';
import { startNats } from './support/nats.js';

let nats: Awaited<ReturnType<typeof startNats>>;
let prefixes = 0;
beforeAll(async () => {
  nats = await startNats();
});
afterAll(() => nats.stop());

function createNetwork() {
  const prefix = `bus${++prefixes}`;
  const connections = [];
  const traffic = () => connections.reduce((sum, one) => sum + one.stats().inMsgs + one.stats().outMsgs, 0);
  return {
    async connect() {
      connections.push(await nats.connect());
      return natsTransport(connections.at(-1), { prefix, discoveryMs: 1 });
    },
    async settle() {
      for (let before = -1; before !== traffic(); ) {
        before = traffic();
        for (const connection of [...connections, ...connections]) await connection.flush();
      }
    },
    close: () => Promise.all(connections.map((connection) => connection.close())),
  };
}

async function createLogs(prefix = `log${++prefixes}`) {
  const open = async () => jetStreamRunLog(await nats.connect(), { prefix, maxBytes: 2 ** 25 });
  return [await open(), await open()];
}

busContract('NATS', createNetwork);
bridgeContract('NATS', createNetwork);
logContract('on JetStream', createLogs);

describe('what JetStream stores', () => {
  async function stored(piece) {
    const prefix = `format${++prefixes}`;
    const [log] = await createLogs(prefix);
    const subject = `${prefix}.log.${await digestOf('thread')}.${await digestOf('run')}`;
    await jetstream(await nats.connect()).publish(subject, piece);
    return log;
  }

  it('opens in format version 1', async () => {
    const entry = '{"segment":0,"event":{"type":"run.end","run":"r","outcome":"completed"},"final":true}';
    const text = JSON.stringify(`${entry}\n`);
    const log = await stored(`{"version":1,"run":"run","number":0,"at":1,"segment":0,"final":true,"text":${text}}`);
    const batches = log.read({ thread: 'thread', run: 'run' }, new AbortController().signal);
    expect((await batches.next()).value).toEqual([JSON.parse(entry)]);
  });

  it('is refused by its version when that is newer', async () => {
    await expect((await stored('{"version":2}')).find('thread')).rejects.toThrow(/format version 2/);
  });
});

describe.each(Object.keys(clients))('a second %s server', (protocol) => {
  it('replays a run for its owner, and sends its approval and its cancel to the holder', async () => {
    const url = 'http://127.0.0.1/chat?threadId=one';
    const { prompt, approve } = requests[protocol];
    const [holder, other] = (await createLogs()).map((log) => served(protocol, { log }));
    const body = await (await holder.fetch(url, prompt('remove'))).text();
    expect(await (await other.fetch(url)).text()).toContain(approvalIn(body));
    expect((await other.fetchAs('other')(url)).status).toBe(204);
    for (const init of [approve(approvalIn(body)), { method: 'DELETE' }, prompt('chat')]) {
      const response = await other.fetch(url, init);
      expect([response.status, await response.text()]).toEqual([421, expect.stringMatching(/Another server process/)]);
    }
    await (await holder.fetch(url, approve(approvalIn(body)))).text();
    expect(await (await other.fetch(url, prompt('chat'))).text()).toContain('Hello');
  });
});

describe('two server processes', () => {
  const outfile = '.tmp/nats-server.js';
  const counted = `text: ${Array.from({ length: 300 }, (_, count) => `${count} `).join('')}`;
  const entryPoints = ['spec/integration/support/server.ts'];
  beforeAll(() => build({ entryPoints, outfile, bundle: true, packages: 'external', format: 'esm', platform: 'node' }));

  async function inMidRun(stallMs) {
    const broker = await startNats();
    onTestFinished(() => broker.stop());
    async function startServer() {
      const child = spawn(process.execPath, [outfile, broker.address, stallMs], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      onTestFinished(() => void child.kill());
      const url = `http://127.0.0.1:${Number(await once(child.stdout, 'data'))}/`;
      const asAnn = (address, init) => fetch(address, { ...init, headers: { ...init.headers, 'x-user': 'ann' } });
      return { child, client: clients['ag-ui']({ url, fetch: asAnn }) };
    }
    const [holder, other] = [await startServer(), await startServer()];
    const started = ({ client }) => until(() => expect(client.said()[1]).toContain(' 5 '));
    const sent = holder.client.send('count').catch(() => {});
    await started(holder);
    const watched = other.client.reconnect();
    await started(other);
    return { broker, holder, other, ended: Promise.all([sent, watched]) };
  }

  it('lose and repeat nothing when NATS is killed and restarted', async () => {
    const { broker, holder, other, ended } = await inMidRun(30_000);
    await broker.kill();
    expect(other.client.said()[1]).not.toBe(counted);
    await broker.start();
    await ended;
    for (const { client } of [holder, other])
      expect([client.said(), client.errors]).toEqual([['user: count', counted], []]);
  });

  it('show a failed run when its holder dies, and the thread can then move', async () => {
    const { holder, other, ended } = await inMidRun(1500);
    holder.child.kill('SIGKILL');
    await ended;
    expect(other.client.errors).toEqual(['The server lost track of the run.']);
    expect(counted.startsWith(other.client.said()[1])).toBe(true);
    await other.client.send('again');
    expect(other.client.said().at(-1)).toBe(counted);
  });
});
