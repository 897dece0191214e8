export type { AgentSession, AgentStrategy, ModelClient, ModelMessage, ModelRequest } from './contracts.js';
export type { Flow } from './flow.js';
export { fromAsyncIterable } from './fromAsyncIterable.js';
export { observeModel, observeSession, observeStrategy } from './observe.js';
export { toModelClient, toSession, toStrategy } from './present.js';
export { type IterateOptions, toAsyncIterable } from './toAsyncIterable.js';
