import { defineDialect } from '../../kit.js';
import { geminiDecoder } from './decode.js';
import { geminiRules } from './rules.js';
import { geminiEvent } from './schema.js';

export { type GeminiEvent, geminiEvent } from './schema.js';

/** Gemini's `streamGenerateContent`, as SSE, as a JSON array or from the SDK's chunk iterator. Read only. */
export const gemini = defineDialect({
  id: 'gemini',
  description: 'Gemini and Vertex AI streamGenerateContent',
  framing: 'sse',
  schema: geminiEvent,
  decoder: geminiDecoder,
  rules: geminiRules,
});
