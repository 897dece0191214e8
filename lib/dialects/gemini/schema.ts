// `GenerateContentResponse` of @google/genai 3.12, as the REST API sends it. Only the fields that are read are named.
import * as z from 'zod';
import { isBareError, providerError } from '../../formats/providerError.js';
import { byKind, type JsonObject, json, jsonObject } from '../../kit.js';

const text = z.string().optional();
const count = z.number().optional();
const flag = z.boolean().optional();

const partialArg = z.object({
  jsonPath: text,
  stringValue: text,
  numberValue: count,
  boolValue: flag,
  /** `null` on the wire, and `NULL_VALUE` in the SDK's types. */
  nullValue: json.optional(),
  willContinue: flag,
});

const functionCall = z.object({
  id: text,
  name: text,
  args: jsonObject.optional(),
  partialArgs: z.array(partialArg).optional(),
  willContinue: flag,
});

const part = z.object({
  text,
  thought: flag,
  thoughtSignature: text,
  functionCall: functionCall.optional(),
  functionResponse: z.object({ id: text, name: text, response: jsonObject.optional() }).optional(),
  executableCode: z.object({ id: text, language: text, code: text }).optional(),
  codeExecutionResult: z.object({ id: text, outcome: text, output: text }).optional(),
  toolCall: z.object({ id: text, toolName: text, toolType: text, args: jsonObject.optional() }).optional(),
  toolResponse: z.object({ id: text, toolType: text, response: jsonObject.optional() }).optional(),
  inlineData: z.object({ mimeType: text, data: text, displayName: text }).optional(),
  fileData: z.object({ mimeType: text, fileUri: text, displayName: text }).optional(),
});

const source = z.object({ uri: text, title: text });
const groundingChunk = z.object({
  web: source.optional(),
  retrievedContext: source.optional(),
  maps: source.optional(),
});

const candidate = z.object({
  index: count,
  content: z.object({ parts: z.array(part).optional() }).optional(),
  finishReason: text,
  finishMessage: text,
  groundingMetadata: z.object({ groundingChunks: z.array(groundingChunk).optional() }).optional(),
  /** Vertex AI and the SDK say `citations`, and the Gemini API `citationSources`. */
  citationMetadata: z
    .object({ citations: z.array(source).optional(), citationSources: z.array(source).optional() })
    .optional(),
});

const usage = z.object({
  promptTokenCount: count,
  cachedContentTokenCount: count,
  toolUsePromptTokenCount: count,
  candidatesTokenCount: count,
  thoughtsTokenCount: count,
});

const chunk = z.object({
  candidates: z.array(candidate).optional(),
  promptFeedback: z.object({ blockReason: text, blockReasonMessage: text }).optional(),
  usageMetadata: usage.optional(),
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
