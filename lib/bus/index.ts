export { createBus } from './createBus.js';
export { BusError, BusTimeoutError, BusValidationError, HandlerError, NoHandlerError } from './errors.js';
export type { BusFilter } from './filter.js';
export { inProcessTransport } from './inProcessTransport.js';
export type { BusListener, BusMessage, BusReply, BusResponder, BusTransport } from './transport.js';
export type { Bus, BusEvent, BusOptions } from './types.js';
