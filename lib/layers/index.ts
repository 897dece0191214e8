export type { AgentSession, AgentStrategy, ModelClient, ModelMessage, ModelRequest } from './contracts.js';
export type { Flow } from './flow.js';
export { fromAsyncIterable } from './fromAsyncIterable.js';
export { type MutationFilter, matchesMutation } from './mutations/filter.js';
export { mutationLine, readMutations } from './mutations/log.js';
export { type MutationEvent, mutationEventSchema } from './mutations/schema.js';
export { observeModel, observeSession, observeStrategy } from './observe.js';
export { toModelClient, toSession, toStrategy } from './present.js';
export { type IterateOptions, toAsyncIterable } from './toAsyncIterable.js';
