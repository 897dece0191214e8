import * as z from 'zod/mini';
// How prompts, tool results and usage are spelled on the bus. Each reader sits beside its writer.
import {
  type Content,
  compact,
  fieldsOf,
  formOf,
  hasDetails,
  isJsonObject,
  type Json,
  markStatus,
  type RunEventOf,
  readStatus,
  splitInput,
  textContent,
  textOf,
  type Usage,
  unlessEmpty,
} from '../../kit.js';
import { type Identity, identity, type MessageBlock, type MessageContent, type Payload } from './schema.js';

const identityKeys = z.keyof(identity).options;

/** The part of a payload that says who is speaking. */
export function identityOf(payload: Partial<Identity>) {
  const ids: Partial<Identity> = {};
  for (const key of identityKeys) if (payload[key] !== undefined) ids[key] = payload[key];
  return unlessEmpty(ids);
}

export function readPrompt({ role, blocks, message }: MessageContent) {
  const listed = blocks.map((block): Content => {
    if (block.type === 'text') return { type: 'text', text: block.content };
    if (block.type !== 'image' || block.source.type !== 'base64') return { type: 'native', dialect: 'makaio', block };
    return { type: 'image', data: block.source.data, mimeType: block.source.mimeType };
  });
  // `message` is the blocks' text again, unless they have none.
  const content = textOf(listed) === '' ? [...listed, ...textContent(message ?? '')] : listed;
  return {
    role: role === 'system' ? ('system' as const) : ('user' as const),
    content,
    form: { role, withoutMessage: message === undefined || undefined },
  };
}

export function writePrompt(input: RunEventOf<'input'> | undefined): MessageContent {
  const { role = 'user', content = [] } = input ?? {};
  const blocks = content.map((block): MessageBlock => {
    if (block.type === 'text') return { type: 'text', content: block.text };
    // A native block goes back verbatim: it was valid in this dialect when it came.
    if (block.type === 'native') return block.block as MessageBlock;
    return { type: 'image', source: { type: 'base64', data: block.data, mimeType: block.mimeType } };
  });
  const form = formOf(input);
  const message = form.withoutMessage ? undefined : textOf(content);
  return compact({ role: form.role === 'assistant' ? 'assistant' : role, blocks, message });
}

type Result = Payload<'agent.tool.completed'>['result'];

/**
 * A result is text, `{output}` from the SDK adapters, `{content}` from claude-code, or any other data.
 * `stepOutput` is the text that `step.finished` gave for the same call.
 */
export function readResult(result: Result, isError: boolean, stepOutput: string | undefined) {
  const read = (shape: string, text: string, data?: Json, details?: Json) => ({
    ...readStatus(isError, details),
    content: textContent(text),
    data,
    shape,
  });
  if (typeof result === 'string') return read('text', result);
  if (isJsonObject(result)) {
    const { output, data, details, ...others } = result;
    if (typeof output === 'string' && !unlessEmpty(others)) return read('output', output, data, details);
    if (typeof result.content === 'string' && Object.keys(result).length === 1) return read('content', result.content);
  }
  return read('data', stepOutput ?? JSON.stringify(result), result);
}

export function writeResult(event: RunEventOf<'tool.result'>): Result {
  const { data } = event;
  const text = textOf(event.content);
  const details = markStatus(event.status, hasDetails(event) ? event.details : undefined);
  const { shape = 'text' } = formOf(event);
  if (details === undefined) {
    if (shape === 'data' && (isJsonObject(data) || (Array.isArray(data) && data.every(isJsonObject)))) return data;
    if (data === undefined && shape === 'text') return text;
    if (data === undefined && shape === 'content') return { content: text };
  }
  return { output: text, ...unlessEmpty({ data, details }) };
}

type WireUsage = Omit<Payload<'agent.usage'>, keyof Identity | 'occurredAt'>;

/** Anthropic's adapters leave the cache out of `inputTokens`; for any other provider only the figures can tell. */
function countsCacheApart(usage: WireUsage): boolean {
  const { provider, inputTokens, inputCachedTokens, cacheWriteTokens = 0, outputTokens, totalTokens } = usage;
  if (provider === 'anthropic' || provider === 'openai') return provider === 'anthropic';
  const cache = inputCachedTokens + cacheWriteTokens;
  return cache > inputTokens || (cache > 0 && totalTokens === inputTokens + cache + outputTokens);
}

export function readUsage(payload: WireUsage) {
  const { provider, model, inputTokens, inputCachedTokens, cacheWriteTokens, outputTokens, reasoningTokens, ...rest } =
    payload;
  const { totalTokens, costUnits, costUnitType, cost, ...others } = rest;
  const apart = countsCacheApart(payload);
  const inDollars = (others.currency ?? 'USD') === 'USD';
  const usage: Usage = {
    input: inputTokens + (apart ? inputCachedTokens + (cacheWriteTokens ?? 0) : 0),
    output: outputTokens,
    cacheRead: inputCachedTokens || undefined,
    cacheWrite: cacheWriteTokens,
    reasoning: reasoningTokens || undefined,
    costUsd: inDollars ? cost : undefined,
  };
  const usual = totalTokens === inputTokens + outputTokens && costUnits === totalTokens && costUnitType === 'tokens';
  const billing = usual ? undefined : { totalTokens, costUnits, costUnitType };
  return { usage, apart, others: unlessEmpty({ ...others, ...billing, cost: inDollars ? undefined : cost }) };
}

export function writeUsage(
  usage: Usage,
  names: { provider: string; model: string },
  event?: RunEventOf<'usage'>,
): WireUsage {
  const { uncached, cacheRead, cacheWrite } = splitInput(usage);
  const { apart = names.provider === 'anthropic' } = formOf(event);
  const inputTokens = apart ? uncached : usage.input;
  const totalTokens = inputTokens + usage.output;
  return compact({
    ...names,
    inputTokens,
    inputCachedTokens: cacheRead,
    cacheWriteTokens: usage.cacheWrite === undefined ? undefined : cacheWrite,
    outputTokens: usage.output,
    reasoningTokens: usage.reasoning ?? 0,
    totalTokens,
    costUnits: totalTokens,
    costUnitType: 'tokens',
    cost: usage.costUsd,
    currency: usage.costUsd === undefined || event ? undefined : 'USD',
    ...fieldsOf(event, 'payload'),
  });
}
