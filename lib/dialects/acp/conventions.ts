import * as z from 'zod/mini';
import { ownKey } from '../../formats/carried.js';
import { isJsonObject, type Json, type JsonObject, json, jsonObject, unlessEmpty } from '../../kit.js';

const flag = z.optional(z.boolean());

/** What a message has no field for, and says under our key in its `_meta`, or in an error's `data`. */
const marks = z.object({
  /** Of a `session_info_update` that changes nothing: a run event that ACP has no update for, or a sub-agent's. */
  event: z.optional(jsonObject),
  subagent: z.optional(jsonObject),
  /** Of a call: its arguments are whole, or were broken off. */
  called: flag,
  cut: flag,
  server: flag,
  signature: z.optional(z.string()),
  /** Of a result. */
  status: z.optional(z.enum(['denied', 'cancelled'])),
  details: z.optional(json),
  /** Of a request for permission: its options are our usual two. */
  ours: flag,
  description: z.optional(z.string()),
  /** Of an error. */
  code: z.optional(z.string()),
});

export type Marks = z.infer<typeof marks>;

export function marksOf(slot: Json | undefined): Marks {
  return (isJsonObject(slot) && marks.safeParse(slot[ownKey]).data) || {};
}

/** The slot with these marks added, unless it would be empty. */
export function marked(given: Marks, slot?: Json): JsonObject | undefined {
  return unlessEmpty({ ...(isJsonObject(slot) && slot), [ownKey]: unlessEmpty(given) });
}

export const errorCodes = { methodNotFound: -32601, internal: -32603, cancelled: -32800 } as const;
