// 1,000 streams at once from one server process, against one that writes the same frames with no library at all.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { chatRequest } from './chatRequest.js';
import { machine, percentile, table } from './measure.js';

const streams = 1000;

async function open(port, thread) {
  const outgoing = request({
    host: '127.0.0.1',
    port,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
  });
  const [response] = await once(outgoing.end(await chatRequest(thread).text()), 'response');
  return response;
}

/** Each delta holds the time at which the agent said it. */
async function follow(response, delays) {
  for await (const chunk of response) {
    const now = Number(process.hrtime.bigint()) / 1e6;
    for (const [, said] of String(chunk).matchAll(/"@([\d.]+)@"/g)) delays.push(now - said);
  }
}

async function measure(kind, withStalled) {
  const server = fork(new URL('serving/server.js', import.meta.url), [kind], { execArgv: ['--expose-gc'] });
  const [port] = await once(server, 'message');
  const memory = async () => server.send('memory') && (await once(server, 'message'))[0];
  const stalled = withStalled && (await open(port, 'flood')).pause();
  await follow(await open(port, 'warm-up'), []);
  const before = await memory();
  const [delays, following] = [[], []];
  for (let count = 0; count < streams; count++) following.push(follow(await open(port, `thread-${count}`), delays));
  const during = await memory();
  // Opening the streams and collecting garbage are not what is being timed.
  await new Promise((resolve) => setTimeout(resolve, 500));
  delays.length = 0;
  await Promise.all(following);
  if (delays.length < streams * 10) throw new Error('Too few deltas arrived.');
  if (stalled) stalled.destroy();
  server.kill();
  return [
    ...[0.5, 0.99].map((share) => percentile(delays, share).toFixed(2)),
    ((during - before) / streams / 1000).toFixed(0),
  ];
}

/** The heap while a 100,000-delta run is kept, with and without a client that has stopped reading it. */
async function heldBy(reads) {
  const server = fork(new URL('serving/server.js', import.meta.url), ['agUiHandler'], { execArgv: ['--expose-gc'] });
  const [port] = await once(server, 'message');
  const response = await open(port, 'flood');
  if (reads) await follow(response, []);
  await new Promise((resolve) => setTimeout(resolve, 2000));
  server.send('memory');
  const [bytes] = await once(server, 'message');
  response.destroy();
  server.kill();
  return (bytes / 1e6).toFixed(1);
}

const rows = [
  ['node:http alone', ...(await measure('bare'))],
  ['agUiHandler', ...(await measure('agUiHandler'))],
  ['aiSdkHandler', ...(await measure('aiSdkHandler'))],
  ['agUiHandler, beside a stalled client', ...(await measure('agUiHandler', true))],
];
console.log(`${streams} streams of 10 deltas a second, from the agent to the client. ${machine()}.\n`);
console.log(table(['Server', 'Median ms', '99th percentile ms', 'KB a stream'], rows));
console.log(
  `\nHeap after a run of 100,000 deltas: ${await heldBy(true)} MB once read, ${await heldBy(false)} MB behind a stalled client.`,
);
