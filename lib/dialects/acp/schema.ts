// The JSON-RPC messages of an ACP v1 prompt turn, as @agentclientprotocol/sdk 2.14 defines them.
// Any other request, response or kind of update passes as an unknown event.
import * as z from 'zod/mini';
import { byKind, isJsonObject, type JsonObject, json, jsonObject, typed } from '../../kit.js';

const text = z.string();
const maybeText = z.nullish(text);
const count = z.nullish(z.number());
const _meta = z.nullish(jsonObject);

export const contentBlock = z.discriminatedUnion('type', [
  typed('text', { text }),
  typed('image', { data: text, mimeType: text }),
  typed('audio', { data: text, mimeType: text }),
  typed('resource_link', { uri: text, name: text, title: maybeText, mimeType: maybeText }),
  typed('resource', { resource: jsonObject }),
]);

const toolContent = z.discriminatedUnion('type', [
  typed('content', { content: contentBlock }),
  typed('diff', { path: text, oldText: maybeText, newText: text }),
  typed('terminal', { terminalId: text }),
  typed('session', { sessionId: text }),
]);

/** A patch: an absent field stays as it was, and `content` is replaced whole. */
const toolPatch = z.object({
  toolCallId: text,
  title: maybeText,
  name: maybeText,
  status: z.nullish(z.enum(['pending', 'in_progress', 'completed', 'failed'])),
  content: z.nullish(z.array(toolContent)),
  rawInput: z.optional(json),
  rawOutput: z.optional(json),
  _meta,
});

const planEntry = z.object({
  content: text,
  priority: z.enum(['high', 'medium', 'low']),
  status: z.enum(['pending', 'in_progress', 'completed']),
});

const usage = z.object({
  totalTokens: count,
  inputTokens: z.number(),
  outputTokens: z.number(),
  thoughtTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
});

const stopReason = z.enum(['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled']);
const requestId = z.nullable(z.union([text, z.number()]));
const jsonrpc = z.literal('2.0');
const rpcError = z.object({ code: z.number(), message: text, data: z.optional(json) });

const request = <const Method extends string, Shape extends z.core.$ZodShape>(method: Method, shape: Shape) =>
  z.object({
    jsonrpc,
    id: requestId,
    method: z.literal(method),
    params: z.object({ sessionId: text, ...shape, _meta }),
  });

const update = <const Kind extends string, Shape extends z.core.$ZodShape>(kind: Kind, shape: Shape) =>
  z.object({
    jsonrpc,
    method: z.literal('session/update'),
    params: z.object({ sessionId: text, update: z.object({ sessionUpdate: z.literal(kind), _meta, ...shape }), _meta }),
  });

const chunk = { content: contentBlock, messageId: maybeText };

const messages = {
  user_message_chunk: update('user_message_chunk', chunk),
  agent_message_chunk: update('agent_message_chunk', chunk),
  agent_thought_chunk: update('agent_thought_chunk', chunk),
  tool_call: update('tool_call', { ...toolPatch.shape, title: text }),
  tool_call_update: update('tool_call_update', toolPatch.shape),
  plan: update('plan', { entries: z.array(planEntry) }),
  notice: update('notice', { severity: text, title: text, description: maybeText }),
  session_info_update: update('session_info_update', {}),
  subagent_update: update('subagent_update', {
    sessionId: text,
    title: maybeText,
    description: maybeText,
    state: z.nullish(z.object({ state: text, stopReason: maybeText, error: z.nullish(rpcError) })),
  }),
  'session/request_permission': request('session/request_permission', {
    toolCall: toolPatch,
    options: z.array(
      z.object({
        optionId: text,
        name: text,
        kind: z.enum(['allow_once', 'allow_always', 'reject_once', 'reject_always']),
      }),
    ),
  }),
  'prompt response': z.object({
    jsonrpc,
    id: requestId,
    result: z.object({ stopReason, usage: z.nullish(usage), _meta }),
  }),
  'error response': z.object({
    jsonrpc,
    id: requestId,
    error: rpcError,
  }),

  // The client's side, for a log of both directions.
  'session/prompt': request('session/prompt', { prompt: z.array(contentBlock) }),
  'permission response': z.object({
    jsonrpc,
    id: requestId,
    result: z.object({ outcome: z.object({ outcome: z.enum(['selected', 'cancelled']), optionId: maybeText }) }),
  }),
};

/** Each side numbers its own requests, so a response is known by its shape. */
function kindOf({ jsonrpc, method, params, result, error }: JsonObject): string | undefined {
  if (method === 'session/update') {
    const kind = isJsonObject(params) && isJsonObject(params.update) && params.update.sessionUpdate;
    // One with no kind is malformed, and any schema of an update will say so.
    return typeof kind === 'string' ? kind : 'agent_message_chunk';
  }
  if (method === 'session/prompt' || method === 'session/request_permission') return method;
  if (jsonrpc === undefined || method !== undefined) return undefined;
  if (error) return 'error response';
  if (!isJsonObject(result)) return undefined;
  return 'stopReason' in result ? 'prompt response' : isJsonObject(result.outcome) ? 'permission response' : undefined;
}

export const acpEvent = byKind(messages, kindOf);

/** A JSON-RPC message of an ACP turn. */
export type AcpEvent = z.infer<typeof acpEvent>;
export type Message<Kind extends keyof typeof messages> = z.infer<(typeof messages)[Kind]>;
export type Notification = Extract<AcpEvent, { method: 'session/update' }>;
export type Update = Notification['params']['update'];
export type ContentBlock = z.infer<typeof contentBlock>;
export type PlanEntry = z.infer<typeof planEntry>;
export type RequestId = z.infer<typeof requestId>;
export type StopReason = z.infer<typeof stopReason>;
export type ToolContent = z.infer<typeof toolContent>;
export type ToolPatch = z.infer<typeof toolPatch>;
export type Usage = z.infer<typeof usage>;
