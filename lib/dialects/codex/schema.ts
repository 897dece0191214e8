// `ThreadEvent` of @openai/codex-sdk 0.169, with what the command line sends beyond it: nulls, `declined` and
// `collab_tool_call`. Only the fields that are read are named.
import * as z from 'zod/mini';
import { json, jsonObject, typed } from '../../kit.js';

const id = z.string();
const status = z.string();
const count = z.nullish(z.number());
const failure = z.object({ message: z.string() });

const item = z.discriminatedUnion('type', [
  typed('agent_message', { id, text: z.string() }),
  typed('reasoning', { id, text: z.string() }),
  typed('command_execution', {
    id,
    status,
    command: z.string(),
    aggregated_output: z.nullish(z.string()),
    exit_code: count,
  }),
  typed('file_change', { id, status, changes: z.array(jsonObject) }),
  typed('mcp_tool_call', {
    id,
    status,
    server: z.string(),
    tool: z.string(),
    arguments: z.optional(json),
    result: z.nullish(z.object({ content: z.nullish(z.array(json)), structured_content: z.optional(json) })),
    error: z.nullish(failure),
  }),
  typed('collab_tool_call', {
    id,
    status,
    tool: z.string(),
    prompt: z.nullish(z.string()),
    receiver_thread_ids: z.nullish(z.array(id)),
    agents_states: z.optional(json),
  }),
  typed('web_search', { id, query: z.string(), action: z.optional(json) }),
  typed('todo_list', { id, items: z.array(z.object({ text: z.string(), completed: z.boolean() })) }),
  typed('error', { id, message: z.string() }),
]);

const usage = z.object({
  input_tokens: z.number(),
  cached_input_tokens: count,
  cache_write_input_tokens: count,
  output_tokens: z.number(),
  reasoning_output_tokens: count,
});

export const codexEvent = z.discriminatedUnion('type', [
  typed('thread.started', { thread_id: id }),
  typed('turn.started', {}),
  typed('item.started', { item }),
  typed('item.updated', { item }),
  typed('item.completed', { item }),
  typed('turn.completed', { usage: z.nullish(usage) }),
  typed('turn.failed', { error: failure }),
  typed('error', failure.shape),
]);

export type CodexEvent = z.infer<typeof codexEvent>;
export type Item = z.infer<typeof item>;
export type ItemOf<Type> = Extract<Item, { type: Type }>;
export type ToolItem = Extract<Item, { status: string } | { type: 'web_search' }>;
export type Usage = z.infer<typeof usage>;
