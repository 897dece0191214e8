import type { Usage } from './schema.js';
import { addUsage } from './usage.js';

/** A running total. A figure that nobody has reported is absent, never zero. */
export interface Spending extends Usage {
  /** Tokens that were reported without a cost. While there are any, `costUsd` is only a lower bound. */
  unpriced: number;
}

export function addSpending(total: Spending | undefined, increment: Usage): Spending {
  const tokens = increment.input + increment.output;
  const before = total?.unpriced ?? 0;
  // Some sources give the cost last, in a report of its own, for all the tokens before it.
  const unpriced = increment.costUsd === undefined ? before + tokens : tokens === 0 ? 0 : before;
  return { ...addUsage(total, increment), unpriced };
}
