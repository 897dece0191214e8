export type { Violation } from '../lib/codec/checking.js';
export type {
  AssistantMessage,
  InputMessage,
  Message,
  MessagePart,
  TextPart,
  ToolPart,
} from '../lib/events/message.js';
export { RecordingError } from '../lib/events/recording.js';
export type { Spending } from '../lib/events/spending.js';
export type { Transcript } from '../lib/events/transcript.js';
export type { Secret } from '../lib/redaction/secrets.js';
export { check, ViolationError } from './check.js';
export { completedMessages } from './completedMessages.js';
export { decode } from './decode.js';
export { dropReasoning } from './dropReasoning.js';
export { dropSubagents } from './dropSubagents.js';
export { encode } from './encode.js';
export { endOnStall } from './endOnStall.js';
export { endOverBudget } from './endOverBudget.js';
export { extractThinking } from './extractThinking.js';
export { mergeDeltas } from './mergeDeltas.js';
export { modelToStrategy } from './modelToStrategy.js';
export { ofType } from './ofType.js';
export { type PartialArgs, partialArgs } from './partialArgs.js';
export { record } from './record.js';
export { redact } from './redact.js';
export { replay } from './replay.js';
export { retryRun } from './retryRun.js';
export { runningUsage } from './runningUsage.js';
export { selectSubagents } from './selectSubagents.js';
export { shareRun } from './shareRun.js';
export { smoothWords } from './smoothWords.js';
export { type RunStream, splitRuns } from './splitRuns.js';
export { strategyToSession } from './strategyToSession.js';
export { summarize } from './summarize.js';
export { textDeltas } from './textDeltas.js';
export { type ToolExchange, toolCalls } from './toolCalls.js';
export { toTranscript } from './toTranscript.js';
export { translate } from './translate.js';
export { withDepth } from './withDepth.js';
