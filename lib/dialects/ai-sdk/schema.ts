// `UIMessageChunk` of ai 7.1.
import * as z from 'zod/mini';
import { byKind, json, jsonObject, typed } from '../../kit.js';

const text = z.string();
const maybeText = z.optional(text);
const maybeJson = z.optional(json);
const flag = z.optional(z.boolean());

/** An object for each provider. A later one on the same part replaces it whole. */
export const providerMetadata = z.optional(z.record(text, jsonObject));

const ofPart = { id: text, providerMetadata };
const ofCall = {
  toolCallId: text,
  providerExecuted: flag,
  providerMetadata,
  toolMetadata: z.optional(jsonObject),
  dynamic: flag,
};
const named = { ...ofCall, toolName: text, title: maybeText };
const file = { url: text, mediaType: text, providerMetadata };

const citedSource = z.discriminatedUnion('sourceType', [
  typed('source', { sourceType: z.literal('url'), id: text, url: text, title: maybeText, providerMetadata }),
  typed('source', { sourceType: z.literal('document'), id: text, mediaType: text, title: text, providerMetadata }),
]);

export const userPart = z.discriminatedUnion('type', [
  typed('text', { text, providerMetadata }),
  typed('file', { ...file, filename: maybeText }),
]);

const finishReason = z.enum(['stop', 'length', 'content-filter', 'tool-calls', 'error', 'interrupted', 'other']);

const chunks = {
  start: typed('start', { messageId: maybeText, messageMetadata: maybeJson }),
  finish: typed('finish', { finishReason: z.optional(finishReason), messageMetadata: maybeJson }),
  abort: typed('abort', { reason: maybeText }),
  error: typed('error', { errorText: text }),
  'message-metadata': typed('message-metadata', { messageMetadata: json }),
  'start-step': typed('start-step', {}),
  'finish-step': typed('finish-step', {}),
  'reset-step': typed('reset-step', {}),

  'text-start': typed('text-start', ofPart),
  'text-delta': typed('text-delta', { ...ofPart, delta: text }),
  'text-end': typed('text-end', { ...ofPart, citations: z.optional(z.array(z.object({ source: citedSource }))) }),
  'reasoning-start': typed('reasoning-start', ofPart),
  'reasoning-delta': typed('reasoning-delta', { ...ofPart, delta: text }),
  'reasoning-end': typed('reasoning-end', ofPart),
  'reasoning-file': typed('reasoning-file', file),

  'tool-input-start': typed('tool-input-start', { ...named, inputEncoding: z.optional(z.enum(['json', 'text'])) }),
  'tool-input-delta': typed('tool-input-delta', { toolCallId: text, inputTextDelta: text }),
  'tool-input-available': typed('tool-input-available', { ...named, input: maybeJson }),
  'tool-input-error': typed('tool-input-error', { ...named, input: maybeJson, errorText: text }),
  'tool-approval-request': typed('tool-approval-request', { approvalId: text, toolCallId: text, reason: maybeText }),
  'tool-approval-response': typed('tool-approval-response', {
    approvalId: text,
    approved: z.boolean(),
    reason: maybeText,
  }),
  'tool-output-available': typed('tool-output-available', { ...ofCall, output: maybeJson, preliminary: flag }),
  'tool-output-error': typed('tool-output-error', { ...ofCall, errorText: text }),
  'tool-output-denied': typed('tool-output-denied', { toolCallId: text }),

  'source-url': typed('source-url', { sourceId: text, url: text, title: maybeText, providerMetadata }),
  'source-document': typed('source-document', {
    sourceId: text,
    mediaType: text,
    title: text,
    filename: maybeText,
    providerMetadata,
  }),
  file: typed('file', { ...file, filename: maybeText }),
  // The SDK's type asks for `provider.name`, but its client takes any string.
  custom: typed('custom', { kind: text, providerMetadata }),
  'steering-message': typed('steering-message', { id: text, parts: z.array(userPart) }),
  'data-*': z.object({ type: z.templateLiteral(['data-', text]), id: maybeText, data: maybeJson, transient: flag }),
};

export const aiSdkEvent = byKind(chunks, ({ type }) => {
  if (typeof type !== 'string') return undefined;
  return type.startsWith('data-') ? 'data-*' : type;
});

/** A chunk of the UI message stream. */
export type AiSdkEvent = z.infer<typeof aiSdkEvent>;
export type Chunk<Kind extends keyof typeof chunks> = z.infer<(typeof chunks)[Kind]>;
export type FinishReason = z.infer<typeof finishReason>;
export type ProviderMetadata = NonNullable<z.infer<typeof providerMetadata>>;
export type UserPart = z.infer<typeof userPart>;
