export type { Agent, Approval, ApprovalRequest, Approver, RunOptions } from './agent.js';
export * from './bus/index.js';
export type { DecodeOptions } from './codec/decode/decoding.js';
export { type Dialect, defineDialect, type WritableDialect } from './codec/dialect.js';
export type { Capability } from './codec/encode/capabilities.js';
export type { EncodeOptions } from './codec/encode/encoding.js';
export { DecodeError } from './codec/errors.js';
export type { TranslateOptions } from './codec/stage.js';
export type { Diagnostic } from './diagnostics.js';
export {
  type Content,
  type Outcome,
  type RunEvent,
  type RunEventOf,
  type RunEventType,
  runEventSchema,
  type Usage,
} from './events/schema.js';
export type { Summary } from './events/summary.js';
export type { Json } from './json.js';
export * from './layers/index.js';
export { defaultLimits, LimitError, type Limits } from './limits.js';
export { ControlRecord } from './wire/control.js';
export { readEvents } from './wire/readEvents.js';
export { translateStream } from './wire/translateStream.js';
