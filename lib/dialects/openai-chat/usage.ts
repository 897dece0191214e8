import type { Usage } from '../../kit.js';
import type { Usage as WireUsage } from './schema.js';

/** The total shows what a provider counts apart: xAI and Google its reasoning, and some gateways the cache. */
export function readUsage(wire: WireUsage): Usage | undefined {
  const input = wire.prompt_tokens ?? 0;
  const output = wire.completion_tokens ?? 0;
  if (input === 0 && output === 0 && !wire.cost) return undefined;
  const { cached_tokens, cache_write_tokens } = wire.prompt_tokens_details ?? {};
  const cacheRead = cached_tokens ?? wire.prompt_cache_hit_tokens ?? wire.cached_tokens ?? undefined;
  const cacheWrite = cache_write_tokens ?? undefined;
  const reasoning = wire.completion_tokens_details?.reasoning_tokens ?? undefined;

  const apart = input > 0 ? Math.max(0, (wire.total_tokens ?? 0) - input - output) : 0;
  const isCache = apart !== reasoning && apart === (cacheRead ?? 0) + (cacheWrite ?? 0);
  return {
    input: isCache ? input + apart : input,
    output: isCache ? output : output + apart,
    cacheRead,
    cacheWrite,
    reasoning,
    costUsd: typeof wire.cost === 'number' ? wire.cost : undefined,
  };
}
