/**
 * Everything that a dialect is written with. The built-in dialects import nothing else from the library.
 * @module
 */
export {
  fieldsOf,
  formOf,
  noted,
  readBlocks,
  textContent,
  textOf,
  unknownName,
  unlessEmpty,
  unlessUnknown,
  writeBlocks,
} from './codec/content.js';
export { confirmMessage, type FinalBlock } from './codec/decode/confirmMessage.js';
export type { Decoding } from './codec/decode/decoding.js';
export type { Draft, Notes } from './codec/decode/draft.js';
export type { Lane } from './codec/decode/lane.js';
export type { RunWriter } from './codec/decode/runWriter.js';
export { type Decoder, defineDialect, type Expect, type Rows, type Rules } from './codec/dialect.js';
export { type Capability, hasDetails } from './codec/encode/capabilities.js';
export { finalContent } from './codec/encode/finalContent.js';
export type { Encoder, EncoderContext, Output, RunTable } from './codec/encode/output.js';
export { byKind, type KindUnion, sameRow, typed, typesOf } from './codec/schemas.js';
export { dispatch, dispatcher, ignore, type Table } from './codec/table.js';
export { asObject, inCallOrder, markStatus, readStatus, safeArgs } from './codec/tools.js';
export { aborted, completed, type Ending, failed, failureMessage, isInterruption, truncated } from './events/ending.js';
export {
  type Content,
  contentSchema,
  type Extra,
  type RunEvent,
  type RunEventOf,
  runEventSchema,
  type StopReason,
  type Usage,
  usageSchema,
} from './events/schema.js';
export { type Block, type Call, isCall, type Part, type PartKind, type RunState, type Step } from './events/state.js';
export { TextBuffer } from './events/textBuffer.js';
export { addUsage, splitInput, usageSince } from './events/usage.js';
export {
  compact,
  extended,
  isJsonObject,
  type Json,
  type JsonObject,
  json,
  jsonObject,
  parseJson,
  sameJson,
} from './json.js';
export { Recent } from './recent.js';
