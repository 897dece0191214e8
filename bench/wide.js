// Each dialect and each host, on runs of several shapes and sizes. A pair costs one encoding and one decoding.
// Arguments pick the rows and the columns that hold them.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createBus } from 'agent-rx';
import { dialects } from 'agent-rx/dialects';
import * as hosts from 'agent-rx/hosts';
import { agUiHandler, aiSdkHandler, createThreads } from 'agent-rx/http';
import { decode, encode, toTranscript } from 'agent-rx/operators';
import { count, from, lastValueFrom, toArray } from 'rxjs';
import { chatRequest } from './chatRequest.js';
import { cellOf, costsOf, sizes } from './growth.js';
import { machine, reply, table } from './measure.js';
import { runOf, shapes, shapesOfManyRuns } from './shapes.js';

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

async function columnOf(shape, timed) {
  const runs = sizes.map((size) => runOf(shape, size));
  const cells = [];
  for (const [name, prepare] of timed) {
    if (name in oneRunEach && shapesOfManyRuns.includes(shape)) cells.push('');
    else {
      const jobs = await Promise.all(runs.map(async (events) => [await prepare(events), events.length]));
      cells.push(cellOf(await costsOf(jobs)));
    }
  }
  return cells;
}

const named = (list, nameOf) => list.filter((one) => process.argv.slice(2).some((word) => nameOf(one).includes(word)));
const orAll = (list, nameOf = String) => (named(list, nameOf).length > 0 ? named(list, nameOf) : list);
const [timed, header] = [orAll(subjects, ([name]) => name), orAll(shapes)];

/** Each shape has a process of its own, or the garbage of one would be charged to the next. */
function columnApart(shape) {
  const worker = fork(new URL(import.meta.url), process.argv.slice(2));
  worker.send(shape);
  return reply(worker);
}

if (process.send) {
  const [shape] = await once(process, 'message');
  process.send(await columnOf(shape, timed), () => process.exit());
} else {
  const columns = [];
  for (const shape of header) columns.push(await columnApart(shape));
  const rows = timed.map(([name], row) => [name, ...columns.map((cells) => cells[row])]);
  console.log(
    `Microseconds of CPU for each of 100,000 events, and the most that ten times the input cost. ${machine()}.\n`,
  );
  console.log(table(['', ...header], rows));
}
