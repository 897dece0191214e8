// `ResponseStreamEvent` of openai 7.83, and the `keepalive` and `response.done` that it leaves out.
// Only the fields that are read are named.
import * as z from 'zod/mini';
import { errorFields, isBareError, providerError } from '../../formats/providerError.js';
import { isJsonObject, typed } from '../../kit.js';
import { annotation, contentPart, item } from './schemaItems.js';

const text = z.nullish(z.string());
const count = z.nullish(z.number());

const usage = z.object({
  input_tokens: count,
  input_tokens_details: z.nullish(z.object({ cached_tokens: count, cache_write_tokens: count })),
  output_tokens: count,
  output_tokens_details: z.nullish(z.object({ reasoning_tokens: count })),
  total_tokens: count,
});

const response = z.object({
  model: text,
  status: text,
  output: z.nullish(z.array(item)),
  usage: z.nullish(usage),
  error: z.nullish(providerError),
  incomplete_details: z.nullish(z.object({ reason: text })),
});

// Some gateways change the ids on every event, so items are told apart by position wherever that is enough.
const inItem = { output_index: count };
const inCall = { ...inItem, item_id: text };
const inContent = { ...inItem, content_index: count };
const inSummary = { ...inItem, summary_index: count };
const delta = z.string();

/** What these say, the finished item says too. */
export const progressTypes = [
  'keepalive',
  'response.audio.done',
  'response.audio.transcript.done',
  'response.code_interpreter_call.completed',
  'response.code_interpreter_call.in_progress',
  'response.code_interpreter_call.interpreting',
  'response.code_interpreter_call_code.done',
  'response.compaction.compacting',
  'response.custom_tool_call_input.done',
  'response.file_search_call.completed',
  'response.file_search_call.in_progress',
  'response.file_search_call.searching',
  'response.image_generation_call.completed',
  'response.image_generation_call.generating',
  'response.image_generation_call.in_progress',
  'response.mcp_call.completed',
  'response.mcp_call.failed',
  'response.mcp_call.in_progress',
  'response.mcp_list_tools.completed',
  'response.mcp_list_tools.failed',
  'response.mcp_list_tools.in_progress',
  'response.shell_call_command.added',
  'response.shell_call_command.delta',
  'response.shell_call_command.done',
  'response.shell_call_output_content.delta',
  'response.shell_call_output_content.done',
  'response.web_search_call.completed',
  'response.web_search_call.in_progress',
  'response.web_search_call.searching',
] as const;

export const openaiResponsesEvent = z.discriminatedUnion('type', [
  typed('response.created', { response }),
  typed('response.queued', { response }),
  typed('response.in_progress', { response }),
  typed('response.completed', { response }),
  typed('response.incomplete', { response }),
  typed('response.failed', { response }),
  typed('response.done', { response }),
  // The published types have the error's fields at the top, and the API sends them under `error`.
  typed('error', { message: errorFields.message, code: errorFields.code, error: z.nullish(providerError) }),

  typed('response.output_item.added', { ...inItem, item }),
  typed('response.output_item.done', { ...inItem, item }),
  typed('response.content_part.added', { ...inContent, part: contentPart }),
  typed('response.content_part.done', { ...inContent, part: contentPart }),
  typed('response.output_text.delta', { ...inContent, delta }),
  typed('response.output_text.done', { ...inContent, text }),
  typed('response.output_text.annotation.added', { ...inItem, annotation: z.nullish(annotation) }),
  typed('response.refusal.delta', { ...inContent, delta }),
  typed('response.refusal.done', { ...inContent, refusal: text }),
  typed('response.reasoning_text.delta', { ...inContent, delta }),
  typed('response.reasoning_text.done', { ...inContent, text }),
  typed('response.reasoning_summary_part.added', { ...inSummary, part: contentPart }),
  typed('response.reasoning_summary_part.done', { ...inSummary, part: contentPart }),
  typed('response.reasoning_summary_text.delta', { ...inSummary, delta }),
  typed('response.reasoning_summary_text.done', { ...inSummary, text }),

  typed('response.function_call_arguments.delta', { ...inCall, delta }),
  typed('response.function_call_arguments.done', { ...inCall, arguments: text }),
  typed('response.mcp_call_arguments.delta', { ...inCall, delta }),
  typed('response.mcp_call_arguments.done', { ...inCall, arguments: text }),
  typed('response.custom_tool_call_input.delta', { ...inCall, delta }),
  typed('response.code_interpreter_call_code.delta', { ...inCall, delta }),

  typed('response.audio.transcript.delta', { delta }),
  typed('response.audio.delta', {}),
  typed('response.image_generation_call.partial_image', {}),
  z.object({ type: z.literal(progressTypes) }),
]);

/** Gives a type to the two records that lack one: a response that was not streamed, and a gateway's error. */
export function addType(record: unknown): unknown {
  if (!isJsonObject(record) || record.type !== undefined) return record;
  if (record.object === 'response') return { type: 'response.done', response: record };
  return isBareError(record) ? { ...record, type: 'error' } : record;
}

export type OpenaiResponsesEvent = z.infer<typeof openaiResponsesEvent>;
export type Response = z.infer<typeof response>;
export type Usage = z.infer<typeof usage>;
