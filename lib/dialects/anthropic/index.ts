import { defineDialect } from '../../kit.js';
import { anthropicDecoder } from './decode.js';
import { anthropicRules } from './rules.js';
import { anthropicEvent } from './schema.js';

export { type AnthropicEvent, anthropicEvent } from './schema.js';

/** Anthropic's Messages API, from its response or from the SDK's event iterator. Read only. */
export const anthropic = defineDialect({
  id: 'anthropic',
  description: 'Anthropic Messages API stream',
  framing: 'sse',
  schema: anthropicEvent,
  body: 'delta',
  decoder: anthropicDecoder,
  rules: anthropicRules,
});
