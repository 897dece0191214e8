// The events of pi-agent-core 0.73 to 1.11, of the coding agent's JSON and RPC modes, and of the five-event subset
// on the published page. One union covers the three shapes.
import * as z from 'zod/mini';
import { isJsonObject, json, jsonObject, typed } from '../../kit.js';

const text = typed('text', { text: z.string(), textSignature: z.optional(z.string()) });
const thinking = typed('thinking', {
  thinking: z.string(),
  thinkingSignature: z.optional(z.string()),
  redacted: z.optional(z.boolean()),
});
const image = typed('image', { data: z.string(), mimeType: z.string() });
const media = z.array(z.discriminatedUnion('type', [text, image]));

export const toolCall = typed('toolCall', {
  id: z.string(),
  name: z.string(),
  arguments: jsonObject,
  thoughtSignature: z.optional(z.string()),
  namespace: z.optional(z.string()),
  argumentsError: z.optional(z.string()),
});

const priced = { input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() };

/** `input` leaves out the cache. All zeros means that nothing was reported. */
export const usage = z.object({
  ...priced,
  cacheWrite1h: z.optional(z.number()),
  reasoning: z.optional(z.number()),
  imageOutput: z.optional(z.number()),
  totalTokens: z.number(),
  cost: z.object({ ...priced, total: z.number(), totalFromProvider: z.optional(z.boolean()) }),
});

export const stopReason = z.enum(['pending', 'stop', 'length', 'toolUse', 'error', 'aborted', 'deferred']);

const role = <const Role extends string, Shape extends z.core.$ZodShape>(name: Role, shape: Shape) =>
  z.object({ role: z.literal(name), ...shape, timestamp: z.number() });

export const userMessage = role('user', { content: z.union([z.string(), media]) });

export const systemMessage = role('system', {
  content: z.union([z.string(), z.array(text)]),
  sections: z.optional(jsonObject),
  toolsAdded: z.optional(z.array(jsonObject)),
  toolsRemoved: z.optional(z.array(json)),
});

export const assistantMessage = role('assistant', {
  content: z.array(z.discriminatedUnion('type', [text, thinking, toolCall])),
  api: z.string(),
  provider: z.string(),
  model: z.string(),
  usage,
  stopReason,
  errorMessage: z.optional(z.string()),
  rawStopReason: z.optional(z.string()),
  responseId: z.optional(z.string()),
  responseModel: z.optional(z.string()),
  thinkingLevel: z.optional(z.string()),
  providerThinkingLevel: z.optional(z.string()),
  diagnostics: z.optional(z.array(json)),
  durationMs: z.optional(z.number()),
  endTurn: z.optional(z.boolean()),
  deferred: z.optional(jsonObject),
});

export const toolResultMessage = role('toolResult', {
  toolCallId: z.string(),
  toolName: z.string(),
  content: media,
  isError: z.boolean(),
  details: z.optional(json),
  usage: z.optional(usage),
  nestedCalls: z.optional(jsonObject),
  durationMs: z.optional(z.number()),
});

/** Applications add roles of their own, which pass through as `native` events. */
export const message = z.discriminatedUnion('role', [
  userMessage,
  systemMessage,
  assistantMessage,
  toolResultMessage,
  role('custom', {
    customType: z.string(),
    content: z.union([z.string(), media]),
    display: z.boolean(),
    details: z.optional(json),
  }),
  role('bashExecution', {
    command: z.string(),
    output: z.string(),
    exitCode: z.optional(z.number()),
    cancelled: z.boolean(),
    truncated: z.boolean(),
  }),
  role('branchSummary', { summary: z.string(), fromId: z.nullable(z.string()) }),
  role('compactionSummary', { summary: z.string(), tokensBefore: z.number() }),
]);

export const toolResult = z.object({
  content: z.optional(media),
  details: z.optional(json),
  structuredContent: z.optional(json),
  usage: z.optional(usage),
  isError: z.optional(z.boolean()),
  terminate: z.optional(z.boolean()),
});

/** `message_update`, given the schemas for its two snapshots of the draft, and for the usage that replaces them in the JSON mode. */
function messageUpdate(snapshot: z.ZodMiniType<AssistantMessage>, usageSoFar: z.ZodMiniType<Usage>) {
  const partial = z.optional(snapshot);
  const block = { contentIndex: z.number(), partial };
  return typed('message_update', {
    message: partial,
    usage: z.optional(usageSoFar),
    assistantMessageEvent: z.discriminatedUnion('type', [
      typed('start', { partial }),
      typed('text_start', block),
      typed('text_delta', { ...block, delta: z.string() }),
      typed('text_end', { ...block, content: z.string() }),
      typed('thinking_start', block),
      typed('thinking_delta', { ...block, delta: z.string() }),
      typed('thinking_end', { ...block, content: z.string() }),
      typed('toolcall_start', { ...block, id: z.optional(z.string()), toolName: z.optional(z.string()) }),
      typed('toolcall_delta', { ...block, delta: z.string() }),
      typed('toolcall_end', { ...block, toolCall }),
      typed('done', { reason: z.enum(['stop', 'length', 'toolUse', 'deferred']), message: assistantMessage }),
      typed('error', { reason: z.enum(['error', 'aborted']), error: assistantMessage }),
    ]),
  });
}

const execution = { toolCallId: z.string(), toolName: z.string(), parentToolCallId: z.optional(z.string()) };
const retry = { attempt: z.number(), maxAttempts: z.number(), delayMs: z.number(), errorMessage: z.string() };
const compactionReason = z.enum(['manual', 'threshold', 'overflow']);

const otherEvents = [
  typed('agent_start', {}),
  typed('turn_start', {}),
  typed('message_start', { message }),
  typed('message_end', { message }),
  typed('tool_execution_start', { ...execution, args: z.optional(json) }),
  typed('tool_execution_update', { ...execution, args: z.optional(json), partialResult: z.optional(json) }),
  typed('tool_execution_end', {
    ...execution,
    result: toolResult,
    isError: z.boolean(),
    durationMs: z.optional(z.number()),
  }),
  typed('turn_end', { message, toolResults: z.array(toolResultMessage) }),
  typed('agent_end', { messages: z.array(message), willRetry: z.optional(z.boolean()) }),

  typed('session', { version: z.optional(z.number()), id: z.string(), timestamp: z.string(), cwd: z.string() }),
  typed('agent_settled', { aborted: z.optional(z.boolean()) }),
  typed('auto_retry_start', retry),
  typed('auto_retry_end', { success: z.boolean(), attempt: z.number(), finalError: z.optional(z.string()) }),
  typed('compaction_start', { reason: compactionReason }),
  typed('compaction_end', {
    reason: compactionReason,
    aborted: z.boolean(),
    willRetry: z.boolean(),
    errorMessage: z.optional(z.string()),
    result: z.optional(jsonObject),
  }),
  typed('summarization_retry_scheduled', retry),
  typed('summarization_retry_attempt_start', {
    source: z.enum(['compaction', 'branchSummary']),
    reason: z.optional(compactionReason),
  }),
  typed('summarization_retry_finished', {}),
  typed('queue_update', { steering: z.array(z.string()), followUp: z.array(z.string()) }),
  typed('entry_appended', { entry: jsonObject }),
  typed('session_info_changed', { name: z.optional(z.string()) }),
  typed('thinking_level_changed', { level: z.string() }),
  typed('response', {
    id: z.optional(z.string()),
    command: z.string(),
    success: z.boolean(),
    data: z.optional(json),
    error: z.optional(z.string()),
  }),
  typed('bash_execution_update', { id: z.optional(z.string()), delta: z.string() }),
  typed('extension_error', { extensionPath: z.string(), event: z.string(), error: z.string() }),
  typed('extension_ui_request', { id: z.string(), method: z.string() }),
] as const;

export const piEvent = z.discriminatedUnion('type', [messageUpdate(assistantMessage, usage), ...otherEvents]);

const unread = <Value>() => z.custom<Value>(isJsonObject, 'expected an object');

/** {@link piEvent} without looking inside snapshots, so that a delta costs the same however long its message is. */
export const piEventShallow = z.discriminatedUnion('type', [
  messageUpdate(unread<AssistantMessage>(), unread<Usage>()),
  ...otherEvents,
]);

export type Message = z.infer<typeof message>;
export type UserMessage = z.infer<typeof userMessage>;
export type SystemMessage = z.infer<typeof systemMessage>;
export type AssistantMessage = z.infer<typeof assistantMessage>;
export type ToolResultMessage = z.infer<typeof toolResultMessage>;
export type ToolCall = z.infer<typeof toolCall>;
export type ToolResult = z.infer<typeof toolResult>;
export type StopReason = z.infer<typeof stopReason>;
export type Usage = z.infer<typeof usage>;

/** An event in any of the three shapes: what all three dialects read. */
export type AnyPiEvent = z.infer<typeof piEvent>;
export type AssistantMessageEvent = Extract<AnyPiEvent, { type: 'message_update' }>['assistantMessageEvent'];

/** The stream events that an agent passes on, without their snapshot. */
export type BlockEvent =
  Extract<AssistantMessageEvent, { contentIndex: number }> extends infer Event
    ? Event extends unknown
      ? Omit<Event, 'partial'>
      : never
    : never;

type OtherEvent = Exclude<AnyPiEvent, { type: 'message_update' }>;

/** An in-process event: each update holds the draft so far. */
export type PiEvent =
  | OtherEvent
  | {
      type: 'message_update';
      message: AssistantMessage;
      assistantMessageEvent: BlockEvent & { partial: AssistantMessage };
    };

/** An event of `pi --mode json`: an update holds only its delta. */
export type PiJsonEvent = OtherEvent | { type: 'message_update'; usage: Usage; assistantMessageEvent: BlockEvent };

export const fiveEventTypes = [
  'message_start',
  'message_update',
  'message_end',
  'tool_execution_start',
  'tool_execution_end',
] as const;

/** One of the five events on the published page. */
export type PiFiveEvent = Extract<PiEvent, { type: (typeof fiveEventTypes)[number] }>;
