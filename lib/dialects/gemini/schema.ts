// `GenerateContentResponse` of @google/genai 3.12, as the REST API sends it. Only the fields that are read are named.
import * as z from 'zod/mini';
import { isBareError, providerError } from '../../formats/providerError.js';
import { byKind, type JsonObject, json, jsonObject } from '../../kit.js';

const text = z.optional(z.string());
const count = z.optional(z.number());
const flag = z.optional(z.boolean());

const partialArg = z.object({
  jsonPath: text,
  stringValue: text,
  numberValue: count,
  boolValue: flag,
  /** `null` on the wire, and `NULL_VALUE` in the SDK's types. */
  nullValue: z.optional(json),
  willContinue: flag,
});

const functionCall = z.object({
  id: text,
  name: text,
  args: z.optional(jsonObject),
  partialArgs: z.optional(z.array(partialArg)),
  willContinue: flag,
});

const part = z.object({
  text,
  thought: flag,
  thoughtSignature: text,
  functionCall: z.optional(functionCall),
  functionResponse: z.optional(z.object({ id: text, name: text, response: z.optional(jsonObject) })),
  executableCode: z.optional(z.object({ id: text, language: text, code: text })),
  codeExecutionResult: z.optional(z.object({ id: text, outcome: text, output: text })),
  toolCall: z.optional(z.object({ id: text, toolName: text, toolType: text, args: z.optional(jsonObject) })),
  toolResponse: z.optional(z.object({ id: text, toolType: text, response: z.optional(jsonObject) })),
  inlineData: z.optional(z.object({ mimeType: text, data: text, displayName: text })),
  fileData: z.optional(z.object({ mimeType: text, fileUri: text, displayName: text })),
});

const source = z.object({ uri: text, title: text });
const groundingChunk = z.object({
  web: z.optional(source),
  retrievedContext: z.optional(source),
  maps: z.optional(source),
});

const candidate = z.object({
  index: count,
  content: z.optional(z.object({ parts: z.optional(z.array(part)) })),
  finishReason: text,
  finishMessage: text,
  continuationToken: text,
  groundingMetadata: z.optional(z.object({ groundingChunks: z.optional(z.array(groundingChunk)) })),
  /** Vertex AI and the SDK say `citations`, and the Gemini API `citationSources`. */
  citationMetadata: z.optional(
    z.object({ citations: z.optional(z.array(source)), citationSources: z.optional(z.array(source)) }),
  ),
});

const usage = z.object({
  promptTokenCount: count,
  cachedContentTokenCount: count,
  toolUsePromptTokenCount: count,
  candidatesTokenCount: count,
  thoughtsTokenCount: count,
});

const chunk = z.object({
  candidates: z.optional(z.array(candidate)),
  promptFeedback: z.optional(z.object({ blockReason: text, blockReasonMessage: text })),
  usageMetadata: z.optional(usage),
  modelVersion: text,
  responseId: text,
});

function kindOf(record: JsonObject): string | undefined {
  if (isBareError(record)) return 'error';
  return (record.candidates ?? record.promptFeedback ?? record.usageMetadata ?? record.modelVersion)
    ? 'chunk'
    : undefined;
}

export const geminiEvent = byKind({ chunk, error: z.object({ error: providerError }) }, kindOf);

export type GeminiEvent = z.infer<typeof geminiEvent>;
export type Chunk = z.infer<typeof chunk>;
export type Candidate = z.infer<typeof candidate>;
export type Part = z.infer<typeof part>;
export type FunctionCall = z.infer<typeof functionCall>;
export type PartialArg = z.infer<typeof partialArg>;
export type Source = z.infer<typeof source>;
export type Usage = z.infer<typeof usage>;
