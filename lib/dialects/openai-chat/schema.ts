// `ChatCompletionChunk` of openai 7.83, widened by what the compatible providers send.
// Only the fields that are read are named. Nearly any of them is missing or null from some provider.
import * as z from 'zod';
import { errorFields, isBareError, providerError } from '../../formats/providerError.js';
import { byKind, isJsonObject, type JsonObject, json, jsonObject } from '../../kit.js';

const text = z.string().nullish();
const count = z.number().nullish();

const usage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  completion_tokens_details: z.object({ reasoning_tokens: count }).nullish(),
  /** DeepSeek's name for the cached tokens, and Moonshot's. */
  prompt_cache_hit_tokens: count,
  cached_tokens: count,
  /** From OpenRouter, a number of dollars. */
  cost: json.optional(),
});

/** `arguments` is JSON text, except from the servers that send it parsed. */
const functionCall = z.object({ name: text, arguments: z.union([z.string(), jsonObject]).nullish() });

const toolCall = z.object({
  index: count,
  id: text,
  function: functionCall.nullish(),
  custom: z.object({ name: text, input: text }).nullish(),
  extra_content: z.object({ google: z.object({ thought_signature: text }).nullish() }).nullish(),
});

/** Mistral's content comes in parts. */
const contentPart = z.object({
  type: z.string(),
  text,
  thinking: z.union([z.string(), z.array(z.object({ text }))]).nullish(),
});

const reasoningDetail = z.object({ id: text, text, summary: text, signature: text, data: text });
const citation = z.object({ url: text, title: text });

const delta = z.object({
  role: text,
  content: z.union([z.string(), z.array(contentPart)]).nullish(),
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  reasoning_details: z.array(reasoningDetail).nullish(),
  /** GitHub Copilot's reasoning, and its signature. */
  reasoning_text: text,
  reasoning_opaque: text,
  tool_calls: z.array(toolCall).nullish(),
  function_call: functionCall.nullish(),
  annotations: z.array(z.object({ url_citation: citation.nullish() })).nullish(),
  images: z.array(z.object({ image_url: z.object({ url: z.string() }) })).nullish(),
  audio: z.object({ transcript: text, data: text }).nullish(),
  /** The tools that Groq ran itself. */
  executed_tools: z.array(jsonObject).nullish(),
});

const choice = z.object({
  index: count,
  delta: delta.nullish(),
  /** In place of `delta`, in a response that was not streamed. */
  message: delta.nullish(),
  finish_reason: text,
  usage: usage.nullish(),
  error: providerError.nullish(),
});

const chunk = z.object({
  id: text,
  model: text,
  provider: text,
  choices: z.array(choice).nullish(),
  usage: usage.nullish(),
  x_groq: z.object({ usage: usage.nullish(), error: providerError.nullish() }).nullish(),
  /** Perplexity's sources, repeated on every chunk. */
  citations: z.array(json).nullish(),
  error: providerError.nullish(),
});

/** vLLM puts the error's fields at the top. */
const error = z.object({ error: providerError.optional(), ...errorFields });

// `object` cannot be the tag: Azure leaves it empty, and others leave it out.
function kindOf(record: JsonObject): string | undefined {
  if (record.choices !== undefined || record.object === 'chat.completion.chunk') return 'chunk';
  if (isBareError(record) || record.object === 'error') return 'error';
  return isJsonObject(record.usage) && 'prompt_tokens' in record.usage ? 'chunk' : undefined;
}

export const openaiChatEvent = byKind({ chunk, error }, kindOf);

export type OpenaiChatEvent = z.infer<typeof openaiChatEvent>;
export type Chunk = z.infer<typeof chunk>;
export type Choice = z.infer<typeof choice>;
export type Delta = z.infer<typeof delta>;
export type ToolCall = z.infer<typeof toolCall>;
export type Usage = z.infer<typeof usage>;
