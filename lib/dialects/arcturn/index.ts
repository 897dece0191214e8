import { defineDialect } from '../../kit.js';
import { arcturnDecoder } from './decode.js';
import { arcturnEncoder } from './encode.js';
import { arcturnRules } from './rules.js';
import { agentEvent, agentEventLevel } from './schema.js';

export type { ArcturnOptions } from './encode.js';
export { inputTransformationNotices } from './notices.js';
export type * from './schema.js';
export type { AgentEvent as ArcturnEvent } from './schema.js';
export { agentEvent, assistantMessage, message, streamEvent } from './schema.js';

/** arcturn's `AgentEvent`, from `agent.subscribe` or its JSON mode. */
export const arcturn = defineDialect({
  id: 'arcturn',
  description: 'arcturn AgentEvent, with nested sub-agents',
  schema: agentEvent,
  readSchema: agentEventLevel,
  body: 'event',
  openFields: ['stopReason', 'kind'],
  decoder: arcturnDecoder,
  rules: arcturnRules,
  capabilities: [
    'reasoning',
    'reasoning-signatures',
    'call-signatures',
    'tool-calls',
    'cut-calls',
    'repaired-arguments',
    'edited-arguments',
    'tool-results',
    'tool-progress',
    'tool-images',
    'tool-details',
    'approval-requests',
    'approval-decisions',
    'prompts',
    'prompt-images',
    'stop-reasons',
    'error-codes',
    'usage',
    'failed-usage',
    'cache-writes',
    'cost',
    'model-names',
    'session-ids',
    'timestamps',
    'subagents',
    'run-boundaries',
    'plans',
    'notices',
  ],
  encoder: arcturnEncoder,
});
