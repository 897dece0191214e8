import { defineDialect } from '../../kit.js';
import { openaiResponsesDecoder } from './decode.js';
import { openaiResponsesRules } from './rules.js';
import { addType, openaiResponsesEvent } from './schema.js';

export { type OpenaiResponsesEvent, openaiResponsesEvent } from './schema.js';

/** OpenAI's Responses API, from its response or from the SDK's event iterator. Read only. */
export const openaiResponses = defineDialect({
  id: 'openai-responses',
  description: 'OpenAI Responses API stream',
  framing: 'sse',
  schema: openaiResponsesEvent,
  unwrap: () => addType,
  decoder: openaiResponsesDecoder,
  rules: openaiResponsesRules,
});
