import { type Capability, defineDialect } from '../../kit.js';
import { piDecoder } from './decode.js';
import { piEncoder, piFiveEncoder, piJsonEncoder } from './encode.js';
import { piRules } from './rules.js';
import { piEvent, piEventShallow } from './schema.js';

export type { PiJsonOptions } from './encode.js';
export type { PiOptions } from './encodeDraft.js';
export type * from './schema.js';
export { assistantMessage, message, piEvent } from './schema.js';

/** Each of the three reads all three shapes. They differ in what they write. */
const reading = {
  kin: ['pi', 'pi-five', 'pi-json'],
  schema: piEvent,
  readSchema: piEventShallow,
  body: 'assistantMessageEvent',
  openFields: ['stopReason', 'reason', 'source'],
  decoder: piDecoder,
  rules: piRules,
};

const ofFive: Capability[] = [
  'reasoning',
  'reasoning-signatures',
  'text-signatures',
  'call-signatures',
  'tool-calls',
  'cut-calls',
  'repaired-arguments',
  'edited-arguments',
  'tool-results',
  'tool-images',
  'tool-details',
  'prompts',
  'prompt-images',
  'system-messages',
  'stop-reasons',
  'raw-stop-reasons',
  'usage',
  'failed-usage',
  'cache-writes',
  'cost',
  'model-names',
  'provider-names',
  'timestamps',
  'run-boundaries',
];

const ofAgent: Capability[] = [...ofFive, 'tool-progress', 'later-inputs', 'abandoned-attempts'];

/** pi's in-process events, from `agent.subscribe`. Each update holds a snapshot of the message so far. */
export const pi = defineDialect({
  id: 'pi',
  description: 'pi in process: each update holds the message so far',
  ...reading,
  capabilities: ofAgent,
  encoder: piEncoder,
});

/** The five events of the published page, with no markers for runs or turns. */
export const piFive = defineDialect({
  id: 'pi-five',
  description: 'pi, five events: messages and tool executions only',
  ...reading,
  capabilities: ofFive,
  encoder: piFiveEncoder,
});

/** `pi --mode json`, where an update holds only its delta. This is the shape for files. */
export const piJson = defineDialect({
  id: 'pi-json',
  description: 'pi --mode json: deltas only, the shape for files',
  ...reading,
  capabilities: [...ofAgent, 'session-ids'],
  encoder: piJsonEncoder,
});
