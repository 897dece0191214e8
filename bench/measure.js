import { cpus } from 'node:os';

/** CPU time in milliseconds, with the garbage collector's threads. */
function cpuTime(job, repeats) {
  const before = process.cpuUsage();
  for (let repeat = 0; repeat < repeats; repeat++) job();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / repeats;
}

/** The same for a job that may be asynchronous, repeated until it has had `leastMs`. */
export async function sample(job, leastMs) {
  const before = process.cpuUsage();
  for (let repeats = 1; ; repeats++) {
    await job();
    const { user, system } = process.cpuUsage(before);
    if (user + system >= leastMs * 1000) return (user + system) / 1000 / repeats;
  }
}

/** Whether the command line asks for a case. With no arguments, it asks for all. */
export const picked = (title) => process.argv.length < 3 || process.argv.slice(2).some((word) => title.includes(word));

export const percentile = (values, share) =>
  values.toSorted((left, right) => left - right)[Math.floor(values.length * share)];
export const median = (values) => percentile(values, 0.5);

/**
 * The median CPU time of each job, from rounds in which they take turns, so that a slow moment on the machine falls
 * on all alike. A job is `[run, repeats]`: a small one is repeated until it is long enough to time.
 */
export function compare(jobs, rounds = 5) {
  const samples = jobs.map(() => []);
  for (let round = -1; round < rounds; round++) {
    jobs.forEach(([run, repeats], position) => {
      const time = cpuTime(run, repeats);
      if (round >= 0) samples[position].push(time);
    });
  }
  return samples.map(median);
}

export function table(header, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n');
}

export const machine = () => `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}`;

/** The next message of a forked process. */
export function reply(worker) {
  return new Promise((resolve, reject) => {
    const failed = () => reject(new Error('A worker failed.'));
    worker.once('exit', failed).once('message', (message) => {
      worker.off('exit', failed);
      resolve(message);
    });
  });
}
