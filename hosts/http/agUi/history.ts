import { readContent } from '../../../lib/dialects/ag-ui/content.js';
import { marksOf } from '../../../lib/dialects/ag-ui/conventions.js';
import type { Message, ToolCall } from '../../../lib/dialects/ag-ui/schema.js';
import type { Message as Said, TextPart, ToolPart } from '../../../lib/events/message.js';
import type { Transcript } from '../../../lib/events/transcript.js';
import { compact, parseJson } from '../../../lib/json.js';
import { assistantMessage, toolPart, userMessage } from '../history.js';

/** What a client's messages say was said. A client has no right to a system message, so those are left out. */
export function historyOf(messages: readonly Message[]): Transcript {
  const results = new Map(
    messages.flatMap((message) => (message.role === 'tool' ? [[message.toolCallId, message]] : [])),
  );
  let reasoning: TextPart[] = [];

  function partOf(call: ToolCall): ToolPart {
    const { id, function: called, encryptedValue: signature } = call;
    // The client holds a call as it was streamed. Where it was made differently, its end said so.
    const { cut, name = called.name, args = parseJson(called.arguments || '{}') } = marksOf(call);
    if (cut) return { type: 'tool', id, name, status: 'cut', input: called.arguments };
    const result = results.get(id);
    // AG-UI has no flag for a denial, which would otherwise come back as a success.
    const status = result
      ? (marksOf(result).status ?? (result.error === undefined ? 'succeeded' : 'failed'))
      : 'requested';
    return toolPart({
      id,
      name,
      args,
      signature,
      status,
      result: result && { content: readContent(result.content).content },
    });
  }

  return messages.flatMap((message): Said | [] => {
    if (message.subagentRunId !== undefined) return [];
    if (message.role === 'user') return userMessage(readContent(message.content).content);
    if (message.role === 'reasoning') reasoning.push(textPart('reasoning', message));
    if (message.role !== 'assistant') return [];
    const text = message.content || message.encryptedValue ? [textPart('text', message)] : [];
    const parts = [...reasoning, ...text, ...(message.toolCalls ?? []).map(partOf)];
    reasoning = [];
    return assistantMessage(parts);
  });
}

function textPart(type: TextPart['type'], message: Extract<Message, { role: 'assistant' | 'reasoning' }>): TextPart {
  const { id, content: text = '', encryptedValue: signature } = message;
  return compact({ type, id, text, status: 'done', signature, redacted: marksOf(message).redacted });
}
