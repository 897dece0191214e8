// `BetaRawMessageStreamEvent` of @anthropic-ai/sdk 1.25, with the `ping` and `error` that the SDK handles itself.
// Only the fields that are read are named, and one that a compatible server may leave out is optional.
import * as z from 'zod/mini';
import { json, jsonObject, typed } from '../../kit.js';
import { providerError } from '../providerError.js';

const text = z.nullish(z.string());
const count = z.nullish(z.number());
const index = z.number();

export const usage = z.object({
  /** Uncached prompt tokens only. */
  input_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  output_tokens: count,
  output_tokens_details: z.nullish(z.object({ thinking_tokens: count })),
  iterations: z.nullish(z.array(jsonObject)),
});

const citation = z.object({ url: text, source: text, title: text, document_title: text, cited_text: text });

export const contentBlock = z.discriminatedUnion('type', [
  typed('text', { text, citations: z.nullish(z.array(citation)) }),
  typed('thinking', { thinking: text, signature: text }),
  typed('redacted_thinking', { data: z.string() }),
  z.object({
    type: z.literal(['tool_use', 'server_tool_use', 'mcp_tool_use']),
    id: z.string(),
    name: z.string(),
    input: z.optional(json),
    server_name: text,
    caller: z.nullish(jsonObject),
  }),
  z.object({
    type: z.literal([
      'advisor_tool_result',
      'bash_code_execution_tool_result',
      'code_execution_tool_result',
      'mcp_tool_result',
      'text_editor_code_execution_tool_result',
      'tool_search_tool_result',
      'web_fetch_tool_result',
      'web_search_tool_result',
    ]),
    tool_use_id: z.string(),
    content: z.optional(json),
    is_error: z.nullish(z.boolean()),
  }),
  typed('fallback', { to: z.object({ model: z.string() }) }),
  z.object({ type: z.literal(['compaction', 'container_upload', 'mcp_tool_listing']) }),
]);

const ending = {
  stop_reason: text,
  stop_sequence: text,
  stop_details: z.nullish(jsonObject),
  container: z.nullish(jsonObject),
};

export const message = z.object({
  id: text,
  model: text,
  content: z.nullish(z.array(contentBlock)),
  usage: z.nullish(usage),
  ...ending,
});

const blockDelta = z.discriminatedUnion('type', [
  typed('text_delta', { text: z.string() }),
  typed('thinking_delta', { thinking: z.string() }),
  typed('input_json_delta', { partial_json: z.string() }),
  typed('signature_delta', { signature: z.string() }),
  typed('citations_delta', { citation }),
  typed('compaction_delta', {}),
]);

export const streamEvent = z.discriminatedUnion('type', [
  typed('message_start', { message }),
  typed('content_block_start', { index, content_block: contentBlock }),
  typed('content_block_delta', { index, delta: blockDelta }),
  typed('content_block_stop', { index, incomplete: z.nullish(z.boolean()) }),
  typed('message_delta', { delta: z.object(ending), usage: z.nullish(usage) }),
  typed('message_stop', {}),
  typed('ping', {}),
  typed('error', { error: providerError }),
]);

export type Usage = z.infer<typeof usage>;
export type Citation = z.infer<typeof citation>;
export type ContentBlock = z.infer<typeof contentBlock>;
export type Message = z.infer<typeof message>;
export type StreamEvent = z.infer<typeof streamEvent>;
export type EventOf<Type> = Extract<StreamEvent, { type: Type }>;
export type ToolUse = Extract<ContentBlock, { name: string }>;
export type ServerResult = Extract<ContentBlock, { tool_use_id: string }>;
