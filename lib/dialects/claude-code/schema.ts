// `SDKMessage` of @anthropic-ai/claude-agent-sdk 0.3, and the control lines that the command line adds to it.
// Only the lines and fields that are read are named; any other line passes as an unknown event.
import * as z from 'zod/mini';
import { message, streamEvent, usage } from '../../formats/anthropic/schema.js';
import { byKind, isJsonObject, type JsonObject, json, jsonObject, typed } from '../../kit.js';

const id = z.string();
const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());

/** `parent_tool_use_id` marks a sub-agent's line, with the call that started it. */
const owned = { session_id: text, parent_tool_use_id: text, timestamp: text };

const system = <const Subtype extends string, Shape extends z.core.$ZodShape>(subtype: Subtype, shape: Shape) =>
  typed('system', { subtype: z.literal(subtype), ...shape });

const userBlock = z.object({ type: z.string(), tool_use_id: text, content: z.optional(json), is_error: flag });

const lines = {
  assistant: typed('assistant', { ...owned, message, error: text, aborted: flag, supersedes: z.nullish(z.array(id)) }),
  user: typed('user', {
    ...owned,
    uuid: text,
    message: z.object({ content: z.union([z.string(), z.array(userBlock)]) }),
    tool_use_result: z.optional(json),
  }),
  stream_event: typed('stream_event', { ...owned, event: streamEvent }),
  result: typed('result', {
    subtype: z.string(),
    session_id: text,
    is_error: flag,
    result: text,
    errors: z.nullish(z.array(z.string())),
    stop_reason: text,
    terminal_reason: text,
    usage: z.nullish(usage),
    total_cost_usd: z.nullish(z.number()),
    structured_output: z.optional(json),
  }),
  tool_progress: typed('tool_progress', { tool_use_id: id, elapsed_time_seconds: z.number() }),
  keep_alive: typed('keep_alive', {}),

  'control_request/can_use_tool': typed('control_request', {
    request_id: id,
    request: z.object({
      subtype: z.literal('can_use_tool'),
      tool_name: z.string(),
      input: jsonObject,
      tool_use_id: text,
      agent_id: text,
      title: text,
      description: text,
    }),
  }),
  control_response: typed('control_response', { response: z.object({ request_id: text, response: z.optional(json) }) }),
  control_cancel_request: typed('control_cancel_request', { request_id: id }),

  'system/init': system('init', { session_id: text, model: text }),
  'system/api_retry': system('api_retry', { attempt: z.number(), error: z.optional(json) }),
  'system/permission_denied': system('permission_denied', { tool_use_id: id }),
  'system/task_started': system('task_started', {
    task_id: id,
    tool_use_id: text,
    task_type: text,
    subagent_type: text,
    description: text,
    prompt: text,
    is_backgrounded: flag,
  }),
  'system/task_notification': system('task_notification', {
    task_id: id,
    tool_use_id: text,
    status: z.string(),
    summary: text,
  }),
  'system/informational': system('informational', { content: z.string(), level: text }),
  'system/notification': system('notification', { text: z.string() }),
  'system/local_command_output': system('local_command_output', { content: z.string() }),
  'system/model_refusal_fallback': system('model_refusal_fallback', { content: z.string() }),
  'system/model_refusal_no_fallback': system('model_refusal_no_fallback', { content: z.string() }),
};

function kindOf({ type, subtype, request }: JsonObject): string | undefined {
  if (type === 'system') return typeof subtype === 'string' ? `system/${subtype}` : undefined;
  if (type === 'control_request' && isJsonObject(request) && typeof request.subtype === 'string') {
    return `control_request/${request.subtype}`;
  }
  return typeof type === 'string' ? type : undefined;
}

export const claudeCodeEvent = byKind(lines, kindOf);

export type ClaudeCodeEvent = z.infer<typeof claudeCodeEvent>;
export type Line<Kind extends keyof typeof lines> = z.infer<(typeof lines)[Kind]>;
