// `ChatCompletionChunk` of openai 7.83, widened by what the compatible providers send.
// Only the fields that are read are named. Nearly any of them is missing or null from some provider.
import * as z from 'zod/mini';
import { errorFields, isBareError, providerError } from '../../formats/providerError.js';
import { byKind, isJsonObject, type JsonObject, json, jsonObject } from '../../kit.js';

const text = z.nullish(z.string());
const count = z.nullish(z.number());

const usage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.nullish(z.object({ cached_tokens: count, cache_write_tokens: count })),
  completion_tokens_details: z.nullish(z.object({ reasoning_tokens: count })),
  /** DeepSeek's name for the cached tokens, and Moonshot's. */
  prompt_cache_hit_tokens: count,
  cached_tokens: count,
  /** From OpenRouter, a number of dollars. */
  cost: z.optional(json),
});

/** `arguments` is JSON text, except from the servers that send it parsed. */
const functionCall = z.object({ name: text, arguments: z.nullish(z.union([z.string(), jsonObject])) });

const toolCall = z.object({
  index: count,
  id: text,
  function: z.nullish(functionCall),
  custom: z.nullish(z.object({ name: text, input: text })),
  extra_content: z.nullish(z.object({ google: z.nullish(z.object({ thought_signature: text })) })),
});

const thought = z.object({ text, signature: text });

/** Mistral's content comes in parts, with reasoning under `thinking`. Databricks has it under `summary`. */
const contentPart = z.object({
  type: z.string(),
  text,
  refusal: text,
  thinking: z.nullish(z.union([z.string(), z.array(thought)])),
  summary: z.nullish(z.union([z.string(), z.array(thought)])),
});

const reasoningDetail = z.object({ id: text, text, summary: text, signature: text, data: text });
const citation = z.object({ url: text, title: text });

const delta = z.object({
  role: text,
  content: z.nullish(z.union([z.string(), z.array(contentPart)])),
  refusal: text,
  /** An object from gateways that pass on Bedrock's. */
  reasoning_content: z.nullish(z.union([z.string(), thought])),
  reasoning: text,
  reasoning_details: z.nullish(z.array(reasoningDetail)),
  /** GitHub Copilot's reasoning, and its signature. */
  reasoning_text: text,
  reasoning_opaque: text,
  tool_calls: z.nullish(z.array(toolCall)),
  function_call: z.nullish(functionCall),
  annotations: z.nullish(z.array(z.object({ url_citation: z.nullish(citation) }))),
  images: z.nullish(z.array(z.object({ image_url: z.object({ url: z.string() }) }))),
  audio: z.nullish(z.object({ transcript: text, data: text, expires_at: count })),
  /** The tools that Groq ran itself. */
  executed_tools: z.nullish(z.array(jsonObject)),
});

const choice = z.object({
  index: count,
  delta: z.nullish(delta),
  /** In place of `delta`, in a response that was not streamed. */
  message: z.nullish(delta),
  finish_reason: text,
  usage: z.nullish(usage),
  error: z.nullish(providerError),
});

const chunk = z.object({
  id: text,
  model: text,
  provider: text,
  choices: z.nullish(z.array(choice)),
  usage: z.nullish(usage),
  x_groq: z.nullish(z.object({ usage: z.nullish(usage), error: z.nullish(providerError) })),
  /** Perplexity's sources, repeated on every chunk. */
  citations: z.nullish(z.array(json)),
  error: z.nullish(providerError),
});

/** vLLM and some gateways put the error's fields at the top. */
const error = z.object({ error: z.optional(providerError), ...errorFields });

// `object` cannot be the tag: Azure leaves it empty, and others leave it out.
function kindOf(record: JsonObject): string | undefined {
  if (record.choices !== undefined || record.object === 'chat.completion.chunk') return 'chunk';
  const isFlatError = record.object === 'error' || (record.type === 'error' && typeof record.message === 'string');
  if (isBareError(record) || isFlatError) return 'error';
  return isJsonObject(record.usage) && 'prompt_tokens' in record.usage ? 'chunk' : undefined;
}

export const openaiChatEvent = byKind({ chunk, error }, kindOf);

export type OpenaiChatEvent = z.infer<typeof openaiChatEvent>;
export type Chunk = z.infer<typeof chunk>;
export type Choice = z.infer<typeof choice>;
export type Delta = z.infer<typeof delta>;
export type Thought = z.infer<typeof thought>;
export type ToolCall = z.infer<typeof toolCall>;
export type Usage = z.infer<typeof usage>;
