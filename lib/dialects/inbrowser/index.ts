import { type Capability, defineDialect } from '../../kit.js';
import { modelDecoder, sessionDecoder, strategyDecoder } from './decode.js';
import { modelEncoder } from './encodeModel.js';
import { sessionEncoder } from './encodeSession.js';
import { strategyEncoder } from './encodeStrategy.js';
import { modelRules, sessionRules, strategyRules } from './rules.js';
import { modelEvent, sessionEvent, strategyEvent } from './schema.js';

export type { InbrowserOptions } from './encode.js';
export type { SessionOptions } from './encodeSession.js';
export * from './schema.js';
export type { Price } from './session.js';

const cousins = ['inbrowser-model', 'inbrowser-strategy', 'inbrowser-session'];

const ofModel: Capability[] = [
  'reasoning',
  'tool-calls',
  'call-signatures',
  'any-arguments',
  'error-codes',
  'usage',
  'cost',
];

const ofStrategy: Capability[] = [
  ...ofModel,
  'tool-results',
  'abandoned-attempts',
  'failed-usage',
  'model-names',
  'plans',
  'sources',
  'files',
  'states',
  'notices',
  'custom-events',
];

/** inbrowser's `ModelEvent`: one model call, from `ModelClient.chat`. */
export const inbrowserModel = defineDialect({
  id: 'inbrowser-model',
  description: 'inbrowser ModelEvent: one model call',
  cousins,
  schema: modelEvent,
  decoder: modelDecoder,
  rules: modelRules,
  capabilities: ofModel,
  encoder: modelEncoder,
});

/** inbrowser's `StrategyEvent`: one prompt, from `AgentStrategy.run`. */
export const inbrowserStrategy = defineDialect({
  id: 'inbrowser-strategy',
  description: 'inbrowser StrategyEvent: model calls and their tools',
  cousins,
  schema: strategyEvent,
  decoder: strategyDecoder,
  rules: strategyRules,
  capabilities: ofStrategy,
  encoder: strategyEncoder,
});

/** inbrowser's `SessionEvent`: one prompt, from `AgentSession.submit`. */
export const inbrowserSession = defineDialect({
  id: 'inbrowser-session',
  description: 'inbrowser SessionEvent: what a host sees',
  cousins,
  schema: sessionEvent,
  decoder: sessionDecoder,
  rules: sessionRules,
  capabilities: [...ofStrategy, 'run-boundaries'],
  encoder: sessionEncoder,
});
