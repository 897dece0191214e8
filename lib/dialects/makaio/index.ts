import { defineDialect } from '../../kit.js';
import { makaioDecoder } from './decode.js';
import { makaioEncoder } from './encode.js';
import { unwrapEnvelope } from './envelope.js';
import { makaioRules } from './rules.js';
import { makaioEvent } from './schema.js';

export type { MakaioOptions } from './encodeBus.js';
export type * from './schema.js';
export { makaioEvent, messageBlock, toolApproveResponse } from './schema.js';

/** The `agent.*` subjects of the makaio bus. Reads `{subject, payload}` and the wire envelope, and writes the first. */
export const makaio = defineDialect({
  id: 'makaio',
  description: 'makaio bus: the agent.* subjects',
  schema: makaioEvent,
  body: 'payload',
  openFields: [
    'errorCategory',
    'level',
    'costUnitType',
    'deliveryMode',
    'reasoningEffort',
    'newReasoningEffort',
    'previousReasoningEffort',
  ],
  unwrap: unwrapEnvelope,
  decoder: makaioDecoder,
  rules: makaioRules,
  capabilities: [
    'reasoning',
    'tool-calls',
    'cut-calls',
    'tool-results',
    'tool-progress',
    'tool-details',
    'approval-requests',
    'prompts',
    'prompt-images',
    'queued-inputs',
    'error-codes',
    'usage',
    'failed-usage',
    'cache-writes',
    'cost',
    'model-names',
    'provider-names',
    'session-ids',
    'timestamps',
    'concurrent-runs',
    'run-boundaries',
  ],
  encoder: makaioEncoder,
});
