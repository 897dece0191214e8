import type { Usage } from './schema.js';

const details = ['cacheRead', 'cacheWrite', 'reasoning', 'costUsd'] as const;

function combine(left: Usage, right: Usage, sign: 1 | -1): Usage {
  const result: Usage = { input: left.input + sign * right.input, output: left.output + sign * right.output };
  for (const key of details) {
    const known = left[key] !== undefined || (sign === 1 && right[key] !== undefined);
    if (known) result[key] = (left[key] ?? 0) + sign * (right[key] ?? 0);
  }
  return result;
}

export function addUsage(total: Usage | undefined, increment: Usage): Usage {
  return total ? combine(total, increment, 1) : increment;
}

/** The increment that turns one running total into the next. A figure that the later one omits is unchanged. */
export function usageSince(earlier: Usage | undefined, total: Usage): Usage {
  return earlier ? combine(total, earlier, -1) : total;
}

/** Dialects that require usage write zeros when they have none. */
export function isUnreported(usage: Usage): boolean {
  return Object.values(usage).every((figure) => !figure);
}

/** For dialects that count the cache apart from the prompt. The three figures always add up to `usage.input`. */
export function splitInput(usage: Usage | undefined): { uncached: number; cacheRead: number; cacheWrite: number } {
  const input = usage?.input ?? 0;
  const cacheRead = Math.min(usage?.cacheRead ?? 0, input);
  const cacheWrite = Math.min(usage?.cacheWrite ?? 0, input - cacheRead);
  return { uncached: input - cacheRead - cacheWrite, cacheRead, cacheWrite };
}
