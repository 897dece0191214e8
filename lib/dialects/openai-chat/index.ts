import { defineDialect } from '../../kit.js';
import { openaiChatDecoder } from './decode.js';
import { openaiChatRules } from './rules.js';
import { openaiChatEvent } from './schema.js';

export { type OpenaiChatEvent, openaiChatEvent } from './schema.js';

/** OpenAI's Chat Completions and the APIs that follow it, from a response or from the SDK's chunk iterator. Read only. */
export const openaiChat = defineDialect({
  id: 'openai-chat',
  description: 'OpenAI Chat Completions stream, and compatible providers',
  framing: 'sse',
  schema: openaiChatEvent,
  decoder: openaiChatDecoder,
  rules: openaiChatRules,
});
