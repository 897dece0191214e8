// Each dialect and each host, on runs of several shapes and sizes. A pair costs one encoding and one decoding.
import { createBus } from 'agent-rx';
import { dialects } from 'agent-rx/dialects';
import * as hosts from 'agent-rx/hosts';
import { agUiHandler, aiSdkHandler, createThreads } from 'agent-rx/http';
import { decode, encode, toTranscript } from 'agent-rx/operators';
import { count, from, lastValueFrom, toArray } from 'rxjs';
import { chatRequest } from './chatRequest.js';
import { machine, median, picked, sample, table } from './measure.js';
import { runOf, shapes } from './shapes.js';

const sizes = [1000, 10_000, 100_000];
const drain = (events) => lastValueFrom(events.pipe(count()));
const agentOf = (events) => ({ run: () => from(events) });

const viaHttp = (handlerFor) => (events) => async () => {
  const threads = createThreads({ agent: () => agentOf(events) });
  const body = await (await handlerFor(threads, { identify: () => 'bench' })(chatRequest('thread'))).text();
  await threads.close();
  if (!/"RUN_FINISHED"|"finish"/.test(body.slice(-2000))) throw new Error('A response did not finish.');
};

/** Each takes run events, and gives the job. */
const roundTrips = Object.values(dialects)
  .filter((dialect) => 'encoder' in dialect)
  .flatMap((dialect) => [
    [`encode ${dialect.id}`, (events) => () => drain(from(events).pipe(encode(dialect)))],
    [
      `decode ${dialect.id}`,
      async (events) => {
        const written = await lastValueFrom(from(events).pipe(encode(dialect), toArray()));
        return () => drain(from(written).pipe(decode(dialect)));
      },
    ],
  ]);
const bridge = (there, back) => (events) => () => drain(back(there(agentOf(events))).run('Go'));
const oneRunEach = {
  'pi bridges': bridge(hosts.asPiAgent, hosts.fromPiAgent),
  'arcturn bridges': bridge(hosts.asArcturnAgent, hosts.fromArcturnAgent),
  'inbrowser bridges': bridge(hosts.asInbrowserSession, hosts.fromInbrowserSession),
  'bus bridges': (events) => async () => {
    const bus = createBus();
    const service = hosts.serveOnBus(agentOf(events), bus, { agentId: 'bench' });
    await drain(hosts.fromBusAgent(bus, { agentId: 'bench' }).run('Go'));
    await service.close();
  },
  agUiHandler: viaHttp(agUiHandler),
  aiSdkHandler: viaHttp(aiSdkHandler),
};
const subjects = [
  ...roundTrips,
  ['toTranscript', (events) => () => drain(from(events).pipe(toTranscript()))],
  ...Object.entries(oneRunEach),
];
const inputs = shapes.map((shape) => sizes.map((size) => runOf(shape, size)));

/** Microseconds for each event at the largest size, and the worst growth from one size to the next. */
async function cellOf(prepare, runs) {
  const costs = [];
  for (const events of runs) {
    const job = await prepare(events);
    const times = [];
    for (let round = 0; round < 4; round++) times.push(await sample(job, 40));
    costs.push((1000 * median(times.slice(1))) / events.length);
    if (costs.at(-1) > 60) return `${costs.at(-1).toFixed(0)} at ${events.length}`;
  }
  return `${costs[2].toFixed(1)} (${(10 * Math.max(costs[1] / costs[0], costs[2] / costs[1])).toFixed(0)}×)`;
}

const rows = [];
for (const [name, prepare] of subjects.filter(([name]) => picked(name))) {
  const row = [name];
  for (const [position, runs] of inputs.entries()) {
    row.push(name in oneRunEach && shapes[position] === 'many turns' ? '' : await cellOf(prepare, runs));
  }
  rows.push(row);
}

console.log(
  `Microseconds of CPU for each of 100,000 events, and the most that ten times the input cost. ${machine()}.\n`,
);
console.log(table(['', ...shapes], rows));
