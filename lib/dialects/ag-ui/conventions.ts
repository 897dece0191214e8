import * as z from 'zod/mini';
import { ownKey } from '../../formats/carried.js';
import { type JsonObject, json, unlessEmpty } from '../../kit.js';
import type { AgUiEvent } from './schema.js';

/** The name of the `state` event that is the whole of AG-UI's state. Any other name is one key of it. */
export const wholeState = 'state';

/** The code of the error with which `HttpAgent` reports a local abort. A cancelled sub-agent has no other word. */
export const abortCode = 'abort';

/** How many ids of finished runs are remembered. */
export const rememberedIds = 10_000;

const flag = z.optional(z.boolean());
const text = z.optional(z.string());

/** What an event has no field for, and says under our key in its `metadata`. */
const marks = z.object({
  /** Of a run or a sub-agent. `failed` is for an error whose own code is that of an abort. */
  agent: text,
  session: text,
  failed: flag,
  /** Of a part or a call that was broken off. */
  cut: flag,
  /** Of a call: its `id`, `name` and `args`, where they are not what was streamed. */
  id: text,
  name: text,
  args: z.optional(json),
  malformed: flag,
  server: flag,
  /** Of a result. With `contentIsData`, the content is the JSON text of the structured result. */
  status: z.optional(z.enum(['failed', 'denied', 'cancelled'])),
  data: z.optional(json),
  details: z.optional(json),
  contentIsData: flag,
  /** Of an encrypted value, and of the message that it stands for. */
  redacted: flag,
  /** Of a patch: the one key of the state that it is about. */
  state: text,
});

export type Marks = z.infer<typeof marks>;
const unmarked: Marks = {};

export function marksOf({ metadata }: { readonly metadata?: JsonObject }): Marks {
  const own = metadata?.[ownKey];
  return (own !== undefined && marks.safeParse(own).data) || unmarked;
}

/** The `metadata` that holds these marks, unless there are none. */
export function marked(given: Marks): JsonObject | undefined {
  const own = unlessEmpty(given);
  return own && { [ownKey]: own };
}

/** The run events that AG-UI has no event for. Each travels as a `CUSTOM` event named `agent-rx.<type>`. */
export const carriedTypes = [
  'input',
  'usage',
  'step.end',
  'approval.request',
  'approval.decision',
  'tool.start',
  'tool.progress',
  'plan',
  'source',
  'file',
  'state',
  'notice',
] as const;

/** Names an event by its type and what it is about, so that what was read beside it is written beside it again. */
export function addressOf(event: AgUiEvent, type: string = event.type): string {
  if ('toolCallId' in event) return `${type} ${event.toolCallId}`;
  return 'messageId' in event ? `${type} ${event.messageId}` : type;
}
