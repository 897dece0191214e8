import * as z from 'zod/mini';
import { ownKey } from '../../formats/carried.js';
import { contentSchema, json, type StopReason, unlessEmpty, usageSchema } from '../../kit.js';
import type { FinishReason, ProviderMetadata } from './schema.js';

/** A run event with no chunk of its own travels as a data part of this type, followed by the event's. */
export const carriedPrefix = `data-${ownKey}.` as const;
export const subagentType = `${carriedPrefix}subagent` as const;

/** What a tool chunk has no field for, and says under our key in its `providerMetadata`. */
const marks = z.object({
  /** Of `tool-input-error`: the arguments were broken off, and this is no result. */
  cut: z.optional(z.boolean()),
  status: z.optional(z.enum(['denied', 'cancelled'])),
  /** What the output is, where its JSON type would be misread. */
  outputIs: z.optional(z.enum(['content', 'data'])),
  content: z.optional(z.array(contentSchema)),
  data: z.optional(json),
  details: z.optional(json),
});
export type Marks = z.infer<typeof marks>;

export function readMarks(metadata: ProviderMetadata | undefined): { marks: Marks; others?: ProviderMetadata } {
  const own = metadata?.[ownKey] && marks.safeParse(metadata[ownKey]).data;
  if (!own) return { marks: {}, others: metadata };
  const { [ownKey]: _, ...others } = metadata;
  return { marks: own, others: Object.keys(others).length > 0 ? others : undefined };
}

export function withMarks(metadata: ProviderMetadata | undefined, given: Marks): ProviderMetadata | undefined {
  const own = unlessEmpty(given);
  return own ? { ...metadata, [ownKey]: own } : metadata;
}

/** A run's total usage and its error's code, in `messageMetadata`, where they stay on the client's message. */
export const totals = z.object({
  [ownKey]: z.object({ usage: z.optional(usageSchema), errorCode: z.optional(z.string()) }),
});

export const stops: Partial<Record<FinishReason, StopReason>> = {
  stop: 'end',
  'tool-calls': 'tool-use',
  length: 'length',
  'content-filter': 'refusal',
};

export const finishReasons: Partial<Record<StopReason, FinishReason>> = {
  'tool-use': 'tool-calls',
  length: 'length',
  refusal: 'content-filter',
  pause: 'other',
};
