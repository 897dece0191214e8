import { addUsage, compact, type Usage } from '../../kit.js';
import type { TokenUsage } from './schema.js';

/** The usage in one entry. A total gives the one figure that is missing, and is of no use alone. */
export function readUsage(entry: TokenUsage): Usage | undefined {
  const { inputTokens, outputTokens, totalTokens = 0 } = entry;
  if (inputTokens === undefined && outputTokens === undefined) return undefined;
  const besides = (known = 0) => Math.max(0, totalTokens - known);
  return {
    input: inputTokens ?? besides(outputTokens),
    output: outputTokens ?? besides(inputTokens),
    cacheRead: entry.cachedInputTokens,
    cacheWrite: entry.cacheWriteInputTokens,
    reasoning: entry.reasoningTokens,
  };
}

/** A run's usage, its sub-agents' included, with one entry for each provider and model. */
export class UsageTotals {
  private readonly entries = new Map<string, { provider?: string; model?: string; usage: Usage }>();

  add(provider: string | undefined, model: string | undefined, increment: Usage): void {
    const key = JSON.stringify([provider, model]);
    this.entries.set(key, { provider, model, usage: addUsage(this.entries.get(key)?.usage, increment) });
  }

  write(): TokenUsage[] | undefined {
    if (this.entries.size === 0) return undefined;
    // The client refuses a count that is not a whole number, zero or more.
    const count = (tokens: number) => Math.max(0, Math.round(tokens));
    return [...this.entries.values()].map(({ usage: { input, output, reasoning, cacheRead, cacheWrite }, ...names }) =>
      compact({
        ...names,
        inputTokens: count(input),
        outputTokens: count(output),
        totalTokens: count(input) + count(output),
        reasoningTokens: reasoning && count(reasoning),
        cachedInputTokens: cacheRead && count(cacheRead),
        cacheWriteInputTokens: cacheWrite && count(cacheWrite),
      }),
    );
  }
}
