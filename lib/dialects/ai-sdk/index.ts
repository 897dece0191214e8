import { defineDialect } from '../../kit.js';
import { aiSdkDecoder } from './decode.js';
import { aiSdkEncoder } from './encode.js';
import { aiSdkRules } from './rules.js';
import { aiSdkEvent } from './schema.js';

export type { AiSdkOptions } from './encode.js';
export { type AiSdkEvent, aiSdkEvent } from './schema.js';

/** The UI message stream of the AI SDK, version 7, as `useChat` reads it. */
export const aiSdk = defineDialect({
  id: 'ai-sdk',
  description: 'AI SDK 7 UI message stream',
  framing: 'sse-done',
  schema: aiSdkEvent,
  openFields: ['finishReason'],
  decoder: aiSdkDecoder,
  rules: aiSdkRules,
  capabilities: [
    'reasoning',
    'reasoning-signatures',
    'text-signatures',
    'call-signatures',
    'tool-calls',
    'cut-calls',
    'any-arguments',
    'edited-arguments',
    'server-calls',
    'tool-results',
    'tool-progress',
    'tool-images',
    'tool-details',
    'approval-requests',
    'approval-decisions',
    'prompts',
    'prompt-images',
    'later-inputs',
    'stop-reasons',
    'raw-stop-reasons',
    'abandoned-attempts',
    'error-codes',
    'usage',
    'failed-usage',
    'cache-writes',
    'cost',
    'model-names',
    'provider-names',
    'subagents',
    'run-boundaries',
    'plans',
    'sources',
    'files',
    'states',
    'notices',
    'custom-events',
  ],
  toolsOverlap: true,
  encoder: aiSdkEncoder,
});
