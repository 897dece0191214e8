import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';

/** A NATS server with JetStream, on loopback, with a store of its own. `settings` is the text of its config file. */
export async function startNats(settings = '') {
  const store = mkdtempSync(join(tmpdir(), 'agent-rx-nats-'));
  const config = join(store, 'server.conf');
  writeFileSync(config, `server_name: spec\n${settings}\n`);
  const connections = [];
  let [server, port] = [undefined, '-1'];

  function start() {
    // Debian installs it outside an ordinary user's PATH.
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    server = spawn('nats-server', ['-c', config, '-a', '127.0.0.1', '-p', port, '-js', '-sd', store], { env });
    let log = '';
    return new Promise((resolve, reject) => {
      server.on('error', reject).stderr.on('data', (text) => {
        log += text;
        if (!log.includes('Server is ready')) return;
        port = /client connections on .*:(\d+)/.exec(log)[1];
        resolve(port);
      });
    });
  }

  async function kill() {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  }

  await start();
  return {
    address: `127.0.0.1:${port}`,
    start,
    kill,
    async connect() {
      const connection = await connect({ servers: this.address, reconnectTimeWait: 50, maxReconnectAttempts: -1 });
      connections.push(connection);
      return connection;
    },
    async stop() {
      await Promise.all(connections.map((connection) => connection.close()));
      await kill();
      rmSync(store, { recursive: true });
    },
  };
}
