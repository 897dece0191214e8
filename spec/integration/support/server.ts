// A server process whose agent counts slowly. It prints its port.
import { serve } from '@hono/node-server';
import { connect } from '@nats-io/transport-node';
import { agUiHandler, createThreads } from '../../../hosts/http/index.js';
import { createReactSession, scriptedModel } from '../../../hosts/index.js';
import { jetStreamRunLog } from '../../../hosts/nats/index.js';

const [servers, stallMs] = process.argv.slice(2);
const say = Array.from({ length: 300 }, (_, count) => `${count} `);
const threads = createThreads({
  agent: () => createReactSession({ model: scriptedModel(() => ({ say }), { delayMs: 5 }) }),
  log: await jetStreamRunLog(await connect({ servers, reconnectTimeWait: 50, maxReconnectAttempts: -1 })),
  stallMs: Number(stallMs),
});
const fetch = agUiHandler(threads, { identify: (request) => request.headers.get('x-user') });
serve({ fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(`${port}`));
