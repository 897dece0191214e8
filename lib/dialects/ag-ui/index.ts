import { defineDialect } from '../../kit.js';
import { agUiDecoder } from './decode.js';
import { agUiEncoder } from './encode.js';
import { agUiRules } from './rules.js';
import { anyAgUiEvent } from './schema.js';

export type { AgUiOptions } from './encodeThread.js';
export type * from './schema.js';
export { agUiEvent, anyAgUiEvent, message, runAgentInput } from './schema.js';

/** The AG-UI 1.0 event stream, as CopilotKit and `@ag-ui/client` read it. */
export const agUi = defineDialect({
  id: 'ag-ui',
  description: 'AG-UI 1.0 events, with chunks, sub-agents and interrupts',
  framing: 'sse',
  schema: anyAgUiEvent,
  decoder: agUiDecoder,
  rules: agUiRules,
  capabilities: [
    'reasoning',
    'reasoning-signatures',
    'text-signatures',
    'call-signatures',
    'tool-calls',
    'cut-calls',
    'repaired-arguments',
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
    'system-messages',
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
    'session-ids',
    'timestamps',
    'subagents',
    'run-boundaries',
    'plans',
    'sources',
    'files',
    'states',
    'notices',
    'custom-events',
  ],
  encoder: agUiEncoder,
});
