import { type Call, formOf, type Part, type PartKind, type RunEventOf } from '../../kit.js';
import type { ContentPart, Message } from './schema.js';

type WireContent = string | ContentPart[];

/** The JSON text of a call's arguments. Text that was not JSON stays as it is, so that nobody runs a guess. */
export function argumentsOf({ input, cut, malformed, args }: Call): string {
  return input !== '' || cut ? input : (malformed ?? JSON.stringify(args));
}

/**
 * What one run has written, under the ids that its AG-UI source used. A list of messages is put together from
 * this, so that it shows what the operators made of the content, and not what the source said.
 */
export class Ledger {
  readonly parts: Record<PartKind, Map<string, Part[]>> = { text: new Map(), reasoning: new Map() };
  readonly calls = new Map<string, { readonly id: string; readonly call: Call }>();
  readonly inputs = new Map<string, WireContent>();
  readonly results = new Map<string, WireContent>();

  add(id: string, part: Part): void {
    const parts = this.parts[part.kind];
    if (!parts.get(id)?.push(part)) parts.set(id, [part]);
  }

  textOf(kind: PartKind, id: string): string {
    return (this.parts[kind].get(id) ?? []).map(({ text }) => text).join('');
  }

  /** The inverse of `MessageReader`. A message of this run is left out if operators removed all that it held. */
  messages(echo: RunEventOf<'echo'>): Message[] {
    // These are the notes that the decoder took from a valid list.
    const messages = (echo.extra?.fields?.messages ?? []) as Message[];
    const sources = formOf(echo).sources as (string[] | null)[];
    return messages.flatMap((message, position) => {
      const ids = sources[position];
      return ids ? (this.fill(message, ids) ?? []) : message;
    });
  }

  private fill(message: Message, ids: readonly string[]): Message | undefined {
    const said = (kind: PartKind) => ids.map((id) => this.textOf(kind, id)).join('');
    const signed = (kind: PartKind) => ids.flatMap((id) => this.parts[kind].get(id) ?? []).at(-1)?.signature;
    switch (message.role) {
      case 'assistant': {
        const text = said('text');
        const toolCalls = message.toolCalls?.flatMap((listed) => {
          const { id, call } = this.calls.get(listed.id) ?? {};
          return id !== undefined && call
            ? { ...listed, id, function: { name: call.name, arguments: argumentsOf(call) } }
            : [];
        });
        return { ...message, ...(text !== '' && { content: text }), ...(toolCalls && { toolCalls }) };
      }
      case 'reasoning': {
        const content = said('reasoning');
        return content !== '' || signed('reasoning') !== undefined ? { ...message, content } : undefined;
      }
      case 'tool': {
        const content = this.results.get(message.toolCallId);
        const toolCallId = this.calls.get(message.toolCallId)?.id ?? message.toolCallId;
        return content === undefined ? undefined : { ...message, toolCallId, content };
      }
      case 'user': {
        const content = this.inputs.get(message.id);
        return content === undefined ? undefined : { ...message, content };
      }
      case 'system':
      case 'developer': {
        const content = this.inputs.get(message.id);
        return typeof content === 'string' ? { ...message, content } : undefined;
      }
      default:
        return message;
    }
  }
}
