import { defineDialect } from '../../kit.js';
import { acpDecoder } from './decode.js';
import { acpEncoder } from './encode.js';
import { acpRules } from './rules.js';
import { acpEvent } from './schema.js';

export type { AcpOptions } from './encode.js';
export { type AcpEvent, acpEvent } from './schema.js';

/** The Agent Client Protocol, version 1: the JSON-RPC lines that an agent writes to its editor. */
export const acp = defineDialect({
  id: 'acp',
  description: 'Agent Client Protocol v1, as JSON-RPC lines',
  schema: acpEvent,
  openFields: ['stopReason', 'status', 'kind', 'priority'],
  decoder: acpDecoder,
  rules: acpRules,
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
    'session-ids',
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
  encoder: acpEncoder,
});
