import { textOf } from '../../lib/codec/content.js';
import { safeArgs } from '../../lib/codec/tools.js';
import type { ToolResult } from '../../lib/dialects/inbrowser/schema.js';
import type { AssistantMessage, Message, ToolPart } from '../../lib/events/message.js';
import type { Content } from '../../lib/events/schema.js';
import { compact, copyJson, type Json } from '../../lib/json.js';
import type { ModelMessage, ModelToolCall } from '../../lib/layers/contracts.js';
import { defaultLimits } from '../../lib/limits.js';
import { unsuccessful } from './tool.js';

/** What was said before, as a model client takes it or as `toTranscript()` gives it. */
export type History = readonly (ModelMessage | Message)[];

/** A call, and its result if it has one. */
interface Exchange {
  readonly call: ModelToolCall;
  readonly result?: ToolResult;
  readonly editedArgs?: Json;
}

const unanswered = unsuccessful('cancelled', 'The run ended before this call had a result.');

/** One step as messages. Providers refuse an empty message, and a call without a result, so there are none. */
export function stepMessages(text: string, exchanges: readonly Exchange[]): ModelMessage[] {
  if (exchanges.length === 0) return text === '' ? [] : [{ role: 'assistant', text }];
  // A signature vouches for the call as the model made it, so an edit is told with the result.
  const results = exchanges.map(({ call, result = unanswered, editedArgs }): ModelMessage => {
    return {
      role: 'tool',
      toolCallId: call.id,
      name: call.name,
      resultJson: JSON.stringify({ ...result, editedArgs }),
    };
  });
  return [{ role: 'assistant', text, toolCalls: exchanges.map(({ call }) => compact(call)) }, ...results];
}

/** A history as messages of our own. Sub-agents, abandoned attempts and reasoning have no place in them. */
export function messagesOf(history: History): ModelMessage[] {
  return copyJson(history, defaultLimits, -4).flatMap((message): ModelMessage[] => {
    if (!('parts' in message || 'content' in message)) return [message];
    if (message.depth > 0) return [];
    return message.role === 'assistant'
      ? fromAssistant(message)
      : [{ role: message.role, text: wordsOf(message.content) }];
  });
}

function fromAssistant({ parts, abandoned }: AssistantMessage): ModelMessage[] {
  const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const exchanges = parts.flatMap((part) => (part.type === 'tool' ? exchangeOf(part) : []));
  return abandoned ? [] : stepMessages(text, exchanges);
}

function exchangeOf({ id, name, args, malformed, signature, status, result, editedArgs }: ToolPart): Exchange | [] {
  if (args === undefined) return [];
  return {
    call: { id, name, args: safeArgs({ args, malformed }), signature },
    result: result && { ok: status === 'succeeded', summary: wordsOf(result.content), data: result.data },
    editedArgs,
  };
}

/** A model message holds only text, so the model is told where something else was. */
function wordsOf(content: readonly Content[]): string {
  const note = (block: Content) => `[${block.type === 'image' ? 'An image' : 'An attachment'} was left out.]`;
  return textOf(content.map((block) => (block.type === 'text' ? block : { type: 'text', text: note(block) })));
}
