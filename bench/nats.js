// The bus and the run log over one NATS server on loopback, which this starts. It needs `nats-server`.

import { createBus } from 'agent-rx';
import { jetStreamRunLog, natsTransport } from 'agent-rx/nats';
import { firstValueFrom, skip } from 'rxjs';
import * as z from 'zod';
import { startNats } from '../spec/integration/support/nats.js';
import { machine, percentile, table } from './measure.js';

const nats = await startNats();
const namespaces = {
  app: { note: z.object({ text: z.string() }), ask: { request: z.object({}), response: z.string() } },
};
const join = async () => createBus({ namespaces, transport: await natsTransport(await nats.connect()) });
const entry = { segment: 0, event: { type: 'text.delta', run: 'run', id: 'text', text: 'word ' } };
const hooks = { onWatched() {}, onFailure: (error) => Promise.reject(error) };

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

const rate = async (count, action) => `${Math.round(count / (await timed(action)))},000 a second`;

async function delay(action) {
  const times = [];
  for (let round = 0; round < 2000; round++) times.push(await timed(action));
  return `${percentile(times, 0.5).toFixed(2)} ms, and ${percentile(times, 0.99).toFixed(2)} ms at the 99th percentile`;
}

try {
  const [here, there] = [await join(), await join()];
  const [writing, reading] = [await jetStreamRunLog(await nats.connect()), await jetStreamRunLog(await nats.connect())];
  const heard = firstValueFrom(there.on('app.note').pipe(skip(199_999)));
  there.handle('app.ask', () => 'yes');
  await new Promise((resolve) => setTimeout(resolve, 100));

  function follow(thread) {
    const address = { thread, run: 'run' };
    return { writer: writing.write(address, hooks), batches: reading.read(address, new AbortController().signal) };
  }
  async function burst() {
    const { writer, batches } = follow('burst');
    let left = 100_000;
    for (let count = 1; count <= left; count++) writer.append({ ...entry, final: count === left });
    for await (const { length } of batches) left -= length;
    if (left !== 0) throw new Error('The log lost entries.');
  }
  const step = ({ writer, batches }) => {
    writer.append(entry);
    return batches.next();
  };
  const [one, ...hundred] = Array.from({ length: 101 }, (_, count) => follow(`live-${count}`));

  const rows = [
    [
      'Bus events',
      await rate(
        200_000,
        () => Array.from({ length: 200_000 }, () => here.emit('app.note', { text: 'word ' })) && heard,
      ),
    ],
    ['A bus request', await delay(() => here.request('app.ask', {}))],
    ['One run in a burst, stored and read', await rate(100_000, burst)],
    ['One delta, stored and read', await delay(() => step(one))],
    [
      '100 runs, a delta at a time',
      await rate(20_000, () =>
        Promise.all(
          hundred.map(async (run) => {
            for (let count = 0; count < 200; count++) await step(run);
          }),
        ),
      ),
    ],
  ];
  console.log(`Between two connections of one process. ${machine()}.\n\n${table(['Case', 'Result'], rows)}`);
  await Promise.all([one, ...hundred].map(({ batches }) => batches.return()));
} finally {
  await nats.stop();
}
