// The events of AG-UI 1.0, as @ag-ui/core 1.0.5 defines them, and the five thinking events that 1.0 retired.
import * as z from 'zod/mini';
import { json, jsonObject, typed } from '../../kit.js';

const text = z.string();
const maybeText = z.optional(text);
const maybeJson = z.optional(json);
const metadata = z.optional(jsonObject);
const count = z.optional(z.number());

const source = z.discriminatedUnion('type', [
  typed('data', { value: text, mimeType: text }),
  typed('url', { value: text, mimeType: maybeText }),
  typed('file', { value: text, provider: maybeText, mimeType: maybeText }),
]);
const media = { id: maybeText, source, metadata: maybeJson };
const contentPart = z.discriminatedUnion('type', [
  typed('text', { id: maybeText, text, metadata: maybeJson }),
  typed('image', media),
  typed('audio', media),
  typed('video', media),
  typed('document', media),
]);
const content = z.union([text, z.array(contentPart)]);

const toolCall = typed('function', {
  id: text,
  function: z.object({ name: text, arguments: text }),
  encryptedValue: maybeText,
  metadata,
});

const from = <const Role extends string, Shape extends z.core.$ZodShape>(role: Role, shape: Shape) =>
  z.object({ role: z.literal(role), id: text, subagentRunId: maybeText, metadata, ...shape });
const spoken = { name: maybeText, encryptedValue: maybeText };

export const message = z.discriminatedUnion('role', [
  from('developer', { ...spoken, content: text }),
  from('system', { ...spoken, content: text }),
  from('user', { ...spoken, content }),
  from('assistant', { ...spoken, content: maybeText, toolCalls: z.optional(z.array(toolCall)) }),
  from('reasoning', { content: text, encryptedValue: maybeText }),
  from('tool', { content, toolCallId: text, error: maybeText, encryptedValue: maybeText }),
  from('activity', { activityType: text, content: jsonObject }),
]);

/** The body of a request to an AG-UI endpoint, which `RUN_STARTED` may repeat. */
export const runAgentInput = z.object({
  threadId: text,
  runId: text,
  protocolVersion: maybeText,
  parentRunId: maybeText,
  state: maybeJson,
  messages: z.array(message),
  tools: z.optional(z.array(z.object({ name: text, description: text, parameters: maybeJson, metadata }))),
  context: z.optional(z.array(z.object({ description: text, value: text }))),
  forwardedProps: maybeJson,
  resume: z.optional(
    z.array(z.object({ interruptId: text, status: z.enum(['resolved', 'cancelled']), payload: maybeJson, metadata })),
  ),
});

const operation = <const Op extends string, Shape extends z.core.$ZodShape>(op: Op, shape: Shape) =>
  z.object({ op: z.literal(op), path: text, ...shape });
const patch = z.array(
  z.discriminatedUnion('op', [
    operation('add', { value: json }),
    operation('remove', {}),
    operation('replace', { value: json }),
    operation('move', { from: text }),
    operation('copy', { from: text }),
    operation('test', { value: json }),
  ]),
);

const interrupt = z.object({
  id: text,
  reason: text,
  message: maybeText,
  toolCallId: maybeText,
  subagentRunId: maybeText,
  responseSchema: z.optional(jsonObject),
  expiresAt: maybeText,
  metadata,
});

/** `inputTokens` includes both cache figures, and `outputTokens` includes reasoning. */
const tokenUsage = z.object({
  provider: maybeText,
  model: maybeText,
  inputTokens: count,
  outputTokens: count,
  totalTokens: count,
  reasoningTokens: count,
  cachedInputTokens: count,
  cacheWriteInputTokens: count,
});
const usage = z.optional(z.array(tokenUsage));

const ofRun = <const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  typed(type, { timestamp: z.optional(z.number()), rawEvent: maybeJson, metadata, ...shape });
const ofAgent = <const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  ofRun(type, { subagentRunId: maybeText, ...shape });

const role = z.optional(z.enum(['developer', 'system', 'assistant', 'user']));
const ids = z.optional(z.array(text));

export const agUiEvent = z.discriminatedUnion('type', [
  ofRun('RUN_STARTED', {
    threadId: text,
    runId: text,
    protocolVersion: maybeText,
    parentRunId: maybeText,
    input: z.optional(runAgentInput),
  }),
  ofRun('RUN_FINISHED', {
    threadId: text,
    runId: text,
    result: maybeJson,
    outcome: z.optional(
      z.discriminatedUnion('type', [
        typed('success', { pendingToolCallIds: ids }),
        typed('interrupt', { interrupts: z.array(interrupt).check(z.minLength(1)) }),
        typed('cancelled', {}),
      ]),
    ),
    usage,
  }),
  ofRun('RUN_ERROR', { message: text, code: maybeText, usage }),
  ofAgent('STEP_STARTED', { stepName: text }),
  ofAgent('STEP_FINISHED', { stepName: text }),

  ofAgent('TEXT_MESSAGE_START', { messageId: text, role, name: maybeText }),
  ofAgent('TEXT_MESSAGE_CONTENT', { messageId: text, delta: text }),
  ofAgent('TEXT_MESSAGE_END', { messageId: text }),
  ofAgent('TEXT_MESSAGE_CHUNK', { messageId: maybeText, role, name: maybeText, delta: maybeText }),

  ofAgent('TOOL_CALL_START', { toolCallId: text, toolCallName: text, parentMessageId: maybeText }),
  ofAgent('TOOL_CALL_ARGS', { toolCallId: text, delta: text }),
  ofAgent('TOOL_CALL_END', { toolCallId: text }),
  ofAgent('TOOL_CALL_CHUNK', {
    toolCallId: maybeText,
    toolCallName: maybeText,
    parentMessageId: maybeText,
    delta: maybeText,
  }),
  ofAgent('TOOL_CALL_RESULT', { messageId: text, toolCallId: text, content, role: z.optional(z.literal('tool')) }),

  ofAgent('REASONING_START', { messageId: text }),
  ofAgent('REASONING_END', { messageId: text }),
  ofAgent('REASONING_MESSAGE_START', { messageId: text, role: z.literal('reasoning') }),
  ofAgent('REASONING_MESSAGE_CONTENT', { messageId: text, delta: text }),
  ofAgent('REASONING_MESSAGE_END', { messageId: text }),
  ofAgent('REASONING_MESSAGE_CHUNK', { messageId: maybeText, delta: maybeText }),
  ofAgent('REASONING_ENCRYPTED_VALUE', {
    subtype: z.enum(['tool-call', 'message']),
    entityId: text,
    encryptedValue: text,
  }),

  ofAgent('STATE_SNAPSHOT', { snapshot: json }),
  ofAgent('STATE_DELTA', { delta: patch }),
  ofRun('MESSAGES_SNAPSHOT', { messages: z.array(message) }),
  ofAgent('ACTIVITY_SNAPSHOT', {
    messageId: text,
    activityType: text,
    content: jsonObject,
    replace: z.optional(z.boolean()),
  }),
  ofAgent('ACTIVITY_DELTA', { messageId: text, activityType: text, patch }),

  ofRun('SUBAGENT_STARTED', {
    subagentRunId: text,
    name: text,
    description: maybeText,
    parentSubagentRunId: maybeText,
    parentToolCallId: maybeText,
    parentMessageId: maybeText,
  }),
  ofRun('SUBAGENT_FINISHED', {
    subagentRunId: text,
    result: maybeJson,
    outcome: z.optional(
      z.discriminatedUnion('type', [typed('success', {}), typed('suspended', { interruptIds: ids })]),
    ),
  }),
  ofRun('SUBAGENT_ERROR', { subagentRunId: text, message: text, code: maybeText }),

  ofAgent('RAW', { event: json, source: maybeText }),
  ofAgent('CUSTOM', { name: text, value: json }),
]);

export const anyAgUiEvent = z.discriminatedUnion('type', [
  ...agUiEvent.def.options,
  ofAgent('THINKING_START', { title: maybeText }),
  ofAgent('THINKING_END', {}),
  ofAgent('THINKING_TEXT_MESSAGE_START', {}),
  ofAgent('THINKING_TEXT_MESSAGE_CONTENT', { delta: text }),
  ofAgent('THINKING_TEXT_MESSAGE_END', {}),
]);

/** The 31 events of AG-UI 1.0. */
export type AgUiEvent = z.infer<typeof agUiEvent>;
/** What the decoder reads: the events of 1.0, and the retired thinking events. */
export type AnyAgUiEvent = z.infer<typeof anyAgUiEvent>;
export type AgUiEventOf<Type extends AnyAgUiEvent['type']> = Extract<AnyAgUiEvent, { type: Type }>;
export type ContentPart = z.infer<typeof contentPart>;
export type Interrupt = z.infer<typeof interrupt>;
export type Message = z.infer<typeof message>;
export type Patch = z.infer<typeof patch>;
export type RunAgentInput = z.infer<typeof runAgentInput>;
export type TokenUsage = z.infer<typeof tokenUsage>;
export type ToolCall = z.infer<typeof toolCall>;
