// Our values under the names of the GenAI semantic conventions.
import type { Attributes } from '@opentelemetry/api';
import type { Content, StopReason, Usage } from '../../lib/events/schema.js';
import type { Json } from '../../lib/json.js';

export type MessagePart =
  { type: 'text' | 'reasoning'; content: string } | { type: 'tool_call'; id: string; name: string; arguments: Json };

export const finishReasons: Record<StopReason, string> = {
  end: 'stop',
  'tool-use': 'tool_call',
  length: 'length',
  refusal: 'content_filter',
  pause: 'pause',
  error: 'error',
  aborted: 'aborted',
  truncated: 'truncated',
};

export function usageAttributes(usage: Usage | undefined): Attributes {
  return {
    'gen_ai.usage.input_tokens': usage?.input,
    'gen_ai.usage.output_tokens': usage?.output,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoning,
  };
}

export function textParts(content: readonly Content[]): MessagePart[] {
  return content.flatMap((block) => (block.type === 'text' ? { type: 'text' as const, content: block.text } : []));
}

export function spanName(operation: string, subject: string | undefined): string {
  return subject ? `${operation} ${subject}` : operation;
}
