export { type FromBusOptions, fromBusAgent } from './fromBusAgent.js';
export type { BusPrompt } from './serve/message.js';
export type { ServeOnBusOptions } from './serve/servedAgent.js';
export { type BusService, serveOnBus } from './serveOnBus.js';
export type { AgentBus } from './types.js';
