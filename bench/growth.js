// How the cost of a job grows with its input.
import { median, sample } from './measure.js';

export const sizes = [1000, 10_000, 100_000];
const rounds = 5;
/** Long enough for a small job to meet its share of garbage collection. */
const leastMs = 60;

/** Microseconds of CPU for each event, of each `[job, events]`. The jobs take turns, after one round to warm up. */
export async function costsOf(jobs) {
  const samples = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [position, [job, events]] of jobs.entries()) {
      samples[position].push((1000 * (await sample(job, leastMs))) / events);
    }
  }
  return samples.map((costs) => median(costs.slice(1)));
}

/** The cost at the largest size, and the most that ten times the input cost. */
export function cellOf([small, middle, large]) {
  return `${large.toFixed(1)} (${(10 * Math.max(middle / small, large / middle)).toFixed(1)}×)`;
}
