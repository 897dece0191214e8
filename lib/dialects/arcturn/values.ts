import {
  asObject,
  type Block,
  type Call,
  compact,
  failureMessage,
  fieldsOf,
  finalContent,
  type RunEventOf,
  type Step,
  type StopReason,
  splitInput,
  type Usage,
} from '../../kit.js';
import type {
  AIError,
  AssistantContent,
  AssistantMessage,
  StopReason as WireStop,
  Usage as WireUsage,
} from './schema.js';
import { aiError } from './schema.js';

const stops: Record<StopReason, WireStop> = {
  end: 'endTurn',
  'tool-use': 'toolCalls',
  length: 'maxTokens',
  refusal: 'refusal',
  pause: 'pauseTurn',
  aborted: 'aborted',
  error: 'error',
  truncated: 'error',
};

export function writeUsage(usage: Usage | undefined, response?: RunEventOf<'response.end'>): WireUsage {
  const { uncached, cacheRead, cacheWrite } = splitInput(usage);
  return compact({
    inputTokens: uncached,
    outputTokens: usage?.output ?? 0,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    thinkingTokens: usage?.reasoning,
    costUsd: usage?.costUsd,
    ...fieldsOf(response, 'usage'),
  });
}

export function writeCall(call: Call, id: string) {
  const { name, args, signature, malformed } = call;
  return compact({ id, name, arguments: asObject(args), signature, malformedArguments: malformed });
}

/** The message that ends a response, calls included. */
export function writeMessage(
  response: RunEventOf<'response.end'>,
  step: Step,
  { model, timestamp, idOf }: { model: string; timestamp: number; idOf: (call: Call) => string },
): AssistantMessage {
  const content = finalContent(step.blocks, response.extra, (block) => writeBlock(block, idOf));
  const { stop = 'end', error } = response;
  const wantsTools = stop === 'end' && content.some(({ type }) => type === 'toolCall');
  return compact({
    role: 'assistant',
    content,
    model,
    usage: writeUsage(step.usage, response),
    stopReason: wantsTools ? 'toolCalls' : stops[stop],
    errorMessage: stop === 'error' || stop === 'truncated' ? failureMessage({ outcome: stop, error }) : error?.message,
    timestamp,
    ...fieldsOf(response, 'message'),
  });
}

function writeBlock(block: Block, idOf: (call: Call) => string): AssistantContent | undefined {
  if (block.kind === 'call') return { type: 'toolCall', ...writeCall(block, idOf(block)) };
  const { kind, text, signature } = block;
  if (kind === 'text') return text === '' ? undefined : { type: 'text', text };
  return text === '' && signature === undefined ? undefined : compact({ type: 'thinking', thinking: text, signature });
}

export function textIn({ content }: AssistantMessage): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

/** The kind of error that a code stands for, if arcturn has one. */
export function errorKind(code: string | undefined): AIError['kind'] | undefined {
  return code === 'rate_limit' ? 'rateLimit' : aiError.shape.kind.safeParse(code).data;
}
