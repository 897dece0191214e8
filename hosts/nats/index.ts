export { type JetStreamLogOptions, jetStreamRunLog } from './jetStreamRunLog.js';
export { type NatsTransportOptions, natsTransport } from './natsTransport.js';
