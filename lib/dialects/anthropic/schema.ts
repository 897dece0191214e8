import * as z from 'zod/mini';
import { message, streamEvent } from '../../formats/anthropic/schema.js';
import { typed } from '../../kit.js';

/** The events of a streamed response, and the `message` that is all of a response which was not streamed. */
export const anthropicEvent = z.discriminatedUnion('type', [
  ...streamEvent.def.options,
  typed('message', { ...message.shape, role: z.literal('assistant') }),
]);

export type AnthropicEvent = z.infer<typeof anthropicEvent>;
