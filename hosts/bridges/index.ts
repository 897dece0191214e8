export { type ArcturnHost, type AsArcturnOptions, asArcturnAgent } from './asArcturnAgent.js';
export { type AsInbrowserOptions, asInbrowserSession, type InbrowserHost } from './asInbrowserSession.js';
export { type AsPiOptions, asPiAgent, type PiHost } from './asPiAgent.js';
export { type ArcturnAgentLike, type FromArcturnOptions, fromArcturnAgent } from './fromArcturnAgent.js';
export { fromInbrowserSession, type InbrowserSessionLike } from './fromInbrowserSession.js';
export { type FromPiOptions, fromPiAgent, type PiAgentLike } from './fromPiAgent.js';
export { BusyError } from './live/busyError.js';
export type { LiveOptions } from './live/liveAgent.js';
