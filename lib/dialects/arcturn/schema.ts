// `AgentEvent` of @arcturn/types, as its published events reference gives it.
// `progressWarning`, `silentTurn` and the fields that the page omits follow the source.
import * as z from 'zod/mini';
import { json, jsonObject, typed } from '../../kit.js';

const tokens = {
  /** Uncached prompt tokens only. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  costUsd: z.optional(z.number()),
};

export const usage = z.object({
  ...tokens,
  thinkingTokens: z.optional(z.number()),
  advisor: z.optional(z.array(z.object({ model: z.string(), ...tokens }))),
});

const text = typed('text', { text: z.string() });
const media = z.array(z.discriminatedUnion('type', [text, typed('image', { data: z.string(), mimeType: z.string() })]));
const call = {
  id: z.string(),
  name: z.string(),
  arguments: jsonObject,
  signature: z.optional(z.string()),
  malformedArguments: z.optional(z.string()),
};

export const assistantContent = z.discriminatedUnion('type', [
  text,
  typed('thinking', { thinking: z.string(), signature: z.optional(z.string()) }),
  typed('toolCall', call),
  typed('compaction', { summary: z.nullable(z.string()), encryptedContent: z.nullable(z.string()) }),
  typed('serverTool', { provider: z.string(), block: jsonObject }),
]);

export const stopReason = z.enum(['endTurn', 'toolCalls', 'maxTokens', 'refusal', 'pauseTurn', 'aborted', 'error']);
export const inputTransformation = z.object({ type: z.string(), path: z.string(), reason: z.string() });
const timestamp = z.number();

export const userMessage = z.object({ role: z.literal('user'), content: media, timestamp });

export const systemMessage = z.object({
  role: z.literal('system'),
  content: z.array(text),
  timestamp,
  clearAt: z.optional(z.literal('nextUserMessage')),
  nonce: z.optional(z.string()),
});

export const assistantMessage = z.object({
  role: z.literal('assistant'),
  content: z.array(assistantContent),
  model: z.string(),
  usage,
  stopReason,
  errorMessage: z.optional(z.string()),
  stopDetails: z.optional(z.object({ category: z.nullable(z.string()), explanation: z.optional(z.string()) })),
  inputTransformations: z.optional(z.array(inputTransformation)),
  timestamp,
});

export const toolResultMessage = z.object({
  role: z.literal('toolResult'),
  toolCallId: z.string(),
  toolName: z.string(),
  content: media,
  isError: z.boolean(),
  details: z.optional(jsonObject),
  structuredContent: z.optional(json),
  timestamp,
});

export const message = z.discriminatedUnion('role', [userMessage, systemMessage, assistantMessage, toolResultMessage]);

export const aiError = z.object({
  kind: z.enum(['auth', 'rateLimit', 'overloaded', 'invalidRequest', 'network', 'aborted', 'unknown']),
  message: z.string(),
  status: z.optional(z.number()),
  retryAfterMs: z.optional(z.number()),
});

const blockIndex = z.number();

export const streamEvent = z.discriminatedUnion('type', [
  typed('start', { model: z.string() }),
  typed('textStart', { blockIndex }),
  typed('textDelta', { blockIndex, delta: z.string() }),
  typed('thinkingStart', { blockIndex }),
  typed('thinkingDelta', { blockIndex, delta: z.string() }),
  typed('toolCallStart', { blockIndex, id: z.string(), name: z.string() }),
  typed('toolCallDelta', { blockIndex, argumentsDelta: z.string() }),
  typed('toolCallEnd', { blockIndex, ...call }),
  typed('blockEnd', { blockIndex }),
  typed('usage', { usage }),
  typed('end', { message: assistantMessage }),
  typed('error', { error: aiError, message: assistantMessage }),
]);

const rule = { tool: z.string(), specifier: z.optional(z.string()), action: z.enum(['allow', 'deny', 'ask']) };
export const permissionRule = z.object({ ...rule, scope: z.enum(['session', 'project', 'user']) });

export const permissionRequest = z.object({
  id: z.string(),
  toolName: z.string(),
  toolCallId: z.string(),
  subject: z.string(),
  description: z.string(),
  origin: z.optional(z.string()),
  suggestedRule: z.optional(z.object(rule)),
});

export const permissionDecision = z.object({
  requestId: z.string(),
  behavior: z.enum(['allow', 'deny']),
  persistRule: z.optional(permissionRule),
  message: z.optional(z.string()),
});

export const todoItem = z.object({
  id: z.string(),
  text: z.string(),
  status: z.enum(['pending', 'inProgress', 'done']),
});

const turnIndex = z.number();
const toolCallId = z.string();
const agentId = z.string();
const taskId = z.string();

const flatEvents = [
  typed('runStart', { sessionId: z.string(), prompt: message }),
  typed('turnStart', { turnIndex }),
  typed('messageStream', { event: streamEvent }),
  typed('messageEnd', { message: assistantMessage }),
  typed('toolStart', { toolCallId, toolName: z.string(), input: jsonObject }),
  typed('toolUpdate', {
    toolCallId,
    update: z.object({ text: z.optional(z.string()), details: z.optional(jsonObject) }),
  }),
  typed('toolEnd', { toolCallId, result: toolResultMessage }),
  typed('permissionRequest', { request: permissionRequest }),
  typed('permissionDecision', { decision: permissionDecision }),
  typed('todoUpdate', { todos: z.array(todoItem) }),
  typed('planUpdate', { plan: z.string() }),
  typed('subagentStart', { agentId, task: z.string() }),
  typed('subagentEnd', { agentId, resultText: z.string(), isError: z.boolean() }),
  typed('backgroundTaskStart', { taskId, command: z.string() }),
  typed('backgroundTaskOutput', { taskId, chunk: z.string() }),
  typed('backgroundTaskEnd', { taskId, exitCode: z.nullable(z.number()) }),
  typed('compactionStart', {}),
  typed('compactionEnd', { summary: z.string(), tokensBefore: z.number(), tokensAfter: z.number() }),
  typed('contextEdit', { elidedCount: z.number(), charsSaved: z.number() }),
  typed('turnEnd', { turnIndex, usage }),
  typed('runEnd', { reason: z.enum(['completed', 'aborted', 'error']), errorMessage: z.optional(z.string()) }),
  typed('notice', { level: z.enum(['info', 'warn', 'error']), text: z.string() }),
  typed('progressWarning', { turnIndex, text: z.string() }),
  typed('silentTurn', { turnIndex, nudged: z.boolean(), model: z.string() }),
] as const;

/** arcturn's `AgentEvent`. A sub-agent's whole stream nests inside `subagentEvent`, to any depth. */
export type AgentEvent =
  z.infer<(typeof flatEvents)[number]> | { type: 'subagentEvent'; agentId: string; event: AgentEvent };

const nested: z.ZodMiniType<AgentEvent> = z.lazy(() => agentEvent);
export const agentEvent = z.discriminatedUnion('type', [
  ...flatEvents,
  typed('subagentEvent', { agentId, event: nested }),
]);

/** One level of {@link agentEvent}. zod cannot compile a recursive schema, so the decoder descends by itself. */
export const agentEventLevel = z.discriminatedUnion('type', [
  ...flatEvents,
  typed('subagentEvent', { agentId, event: jsonObject }),
]);

export type AgentEventType = AgentEvent['type'];
export type StreamEvent = z.infer<typeof streamEvent>;
export type Message = z.infer<typeof message>;
export type UserMessage = z.infer<typeof userMessage>;
export type SystemMessage = z.infer<typeof systemMessage>;
export type AssistantMessage = z.infer<typeof assistantMessage>;
export type AssistantContent = z.infer<typeof assistantContent>;
export type ToolResultMessage = z.infer<typeof toolResultMessage>;
export type StopReason = z.infer<typeof stopReason>;
export type Usage = z.infer<typeof usage>;
export type AIError = z.infer<typeof aiError>;
export type InputTransformation = z.infer<typeof inputTransformation>;
export type PermissionRequest = z.infer<typeof permissionRequest>;
export type PermissionDecision = z.infer<typeof permissionDecision>;
export type PermissionRule = z.infer<typeof permissionRule>;
export type TodoItem = z.infer<typeof todoItem>;
