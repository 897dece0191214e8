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

  function partOf({ id, function: { name, arguments: text }, encryptedValue: signature }: ToolCall): ToolPart {
    const result = results.get(id);
    // AG-UI has no flag for a denial, which would otherwise come back as a success.
    const status = result
      ? (marksOf(result).status ?? (result.error === undefined ? 'succeeded' : 'failed'))
      : 'requested';
    const args = parseJson(text || '{}');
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
    const { id } = message;
    if (message.subagentRunId !== undefined) return [];
    if (message.role === 'user') return userMessage(readContent(message.content).content);
    if (message.role === 'reasoning') {
      reasoning.push(
        compact({ type: 'reasoning', id, text: message.content, status: 'done', signature: message.encryptedValue }),
      );
    }
    if (message.role !== 'assistant') return [];
    const text: TextPart[] = message.content ? [{ type: 'text', id, text: message.content, status: 'done' }] : [];
    const parts = [...reasoning, ...text, ...(message.toolCalls ?? []).map(partOf)];
    reasoning = [];
    return assistantMessage(parts);
  });
}
