// Ours against the real peers, and against the floor: parsing with no checks. Arguments pick the jobs that hold them.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { machine, median, picked, reply, table } from './measure.js';

const deltas = 10_000;
const rounds = 7;

/** The title, the kind of job, its input, the peers, and the target for each chunking. */
const jobs = [
  ['Anthropic SSE to AI SDK SSE', 'relay', 'anthropic', ['streamText'], [20, 10]],
  ['OpenAI SSE to AI SDK SSE', 'relay', 'openai', ['streamText'], [20, 10]],
  ['AI SDK SSE to state after each delta', 'fold', 'aiSdk', ['readUIMessageStream'], [12, 8]],
  ['AG-UI SSE to messages', 'fold', 'agUi', ['HttpAgent'], [8, 4]],
  ['AG-UI SSE to messages', 'fold', 'agUi', ['@tanstack/ai'], [2.5, 2]],
  ['OpenAI SSE to message', 'fold', 'openai', ['openai'], [2.5, 2]],
  ['Anthropic SSE to message', 'fold', 'anthropic', ['@anthropic-ai/sdk', 'pi-ai'], [2, 1.6]],
  ['1 MB of arguments, one string', 'preview', 'longString', ['pi-ai'], [2]],
  ['1 MB of arguments, an array', 'preview', 'longArray', ['pi-ai'], [2]],
];

/** The median CPU time of each contender. They take turns, in the opposite order each round. */
async function race(kind, names, stream, chunking) {
  const entries = [];
  for (const name of names) {
    const args = [kind, name, stream, chunking, deltas];
    const worker = fork(new URL('peers/worker.js', import.meta.url), args, { env: { NODE_ENV: 'production' } });
    await reply(worker);
    entries.push({ worker, times: [] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { worker, times } of round % 2 ? entries.toReversed() : entries) {
      worker.send(150);
      times.push(await reply(worker));
    }
  }
  await Promise.all(entries.map(({ worker }) => worker.kill() && once(worker, 'exit')));
  return entries.map(({ times }) => median(times));
}

const rows = [];
for (const [title, kind, stream, peers, targets] of jobs.filter(([title]) => picked(title))) {
  for (const [position, target] of targets.entries()) {
    const chunking = ['64 KB', 'event'][position];
    const names = ['agent-rx', ...peers, ...(kind === 'preview' ? [] : ['floor'])];
    const [ours, ...others] = await race(kind, names, stream, chunking);
    const best = Math.min(...others.slice(0, peers.length));
    const floor = others[peers.length];
    const ratio = `${(best / ours).toFixed(1)}×${best / ours < target ? ' (short)' : ''}`;
    const share = floor ? `${Math.round((100 * floor) / ours)}%` : '';
    rows.push([
      title,
      chunking,
      peers[others.indexOf(best)],
      best.toFixed(0),
      ours.toFixed(1),
      ratio,
      `${target}×`,
      share,
    ]);
  }
}

console.log(`CPU time for ${deltas.toLocaleString('en')} deltas. ${machine()}.\n`);
console.log(
  table(['Job', 'Chunk', 'Fastest peer', 'Its ms', 'Our ms', 'Ratio', 'Target', "Of the floor's speed"], rows),
);
