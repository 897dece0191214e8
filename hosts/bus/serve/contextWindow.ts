import type { Body } from '../../../lib/dialects/makaio/encodeBus.js';
import type { Usage } from '../../../lib/events/schema.js';

/** How full the context is after a model call. The default size and the two thresholds are makaio's. */
export function contextWindowOf(usage: Usage, maxTokens = 128_000): Body<'agent.contextWindow.updated'> {
  const currentTokens = usage.input + usage.output;
  const percentage = Math.min(100, (100 * currentTokens) / maxTokens);
  const level = percentage < 60 ? 'ok' : percentage < 80 ? 'warn' : 'critical';
  return { currentTokens, maxTokens, cachedTokens: usage.cacheRead, percentage, level };
}
