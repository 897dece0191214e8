import { withoutNative } from '../../lib/codec/content.js';
import type { AssistantMessage, InputMessage, MessagePart, ToolPart } from '../../lib/events/message.js';
import type { Content } from '../../lib/events/schema.js';
import { compact } from '../../lib/json.js';
import { HttpError } from './httpError.js';

export function userMessage(content: readonly Content[]): InputMessage {
  return { role: 'user', depth: 0, content: withoutNative(content) };
}

export function assistantMessage(parts: readonly MessagePart[]): AssistantMessage {
  return { role: 'assistant', depth: 0, status: 'done', parts };
}

export function toolPart(part: Pick<ToolPart, 'id' | 'name' | 'args' | 'status' | 'result' | 'signature'>): ToolPart {
  return compact({ type: 'tool', input: JSON.stringify(part.args) ?? '', ...part });
}

/** Leaving a file out would ask the agent a different question. */
export function checkedPrompt(content: Content[]): Content[] {
  if (content.some(({ type }) => type === 'native'))
    throw new HttpError(400, 'A prompt may hold only text and inline images.');
  if (content.length === 0) throw new HttpError(400, 'The prompt is empty.');
  return content;
}
