import type { JsonObject, Notes, PartKind, Recent, RunWriter } from '../../kit.js';
import { readContent } from './content.js';
import { marksOf } from './conventions.js';
import type { Said, TextReader } from './decodeText.js';
import type { ToolReader } from './decodeTools.js';
import type { Message } from './schema.js';

type From<Role> = Extract<Message, { role: Role }>;

/** For a message of this run: the ids of the messages whose text is its content. */
type Sources = readonly string[];

/**
 * Reads the lists of messages in a snapshot or a request. What this run has shown is only confirmed, what it has
 * not is passed on, and the rest is history. The notes let `writeMessages` put the list together again, with the
 * content of this run's messages taken from the run events.
 */
export class MessageReader {
  private readonly top: RunWriter;
  private readonly text: TextReader;
  private readonly calls: ToolReader;
  /** The ids of the messages and calls from before this run. */
  private readonly seen: Recent<string, true>;
  /** A snapshot can give streamed text a new id. For each such id: the messages that it replaced, and their text. */
  private readonly renamed = new Map<string, { ids: Sources; text: string }>();
  private readonly replaced = new WeakSet<Said>();

  constructor(top: RunWriter, text: TextReader, calls: ToolReader, seen: Recent<string, true>) {
    this.top = top;
    this.text = text;
    this.calls = calls;
    this.seen = seen;
  }

  /** Of a request's messages, the last is the prompt if a user sent it, and results can answer the previous run. */
  request(messages: readonly Message[]): Notes {
    return this.notes(messages, (message, isRecent, isLast) => {
      this.seen.set(message.id, true);
      if (message.role === 'assistant' && isRecent) {
        for (const call of message.toolCalls ?? []) this.calls.recall(call, message.subagentRunId);
      }
      if (message.role === 'tool') return isRecent ? this.answer(message) : undefined;
      if (message.role !== 'user' || !isLast) return undefined;
      const { form, ...prompt } = readContent(message.content);
      this.text.heard.add(message.id);
      this.top.emit({ type: 'input', role: 'user', ...prompt, form: { ...form, messageId: message.id, listed: true } });
      return [];
    });
  }

  snapshot(messages: readonly Message[]): Notes {
    const listed = new Set(messages.map(({ id }) => id));
    const dropped = { text: this.droppedText('text', listed), reasoning: this.droppedText('reasoning', listed) };
    return this.notes(messages, (message, isRecent) => {
      if (message.role === 'tool') return isRecent ? this.answer(message) : undefined;
      if (message.role !== 'assistant' && message.role !== 'reasoning') {
        return this.text.heard.has(message.id) ? [] : undefined;
      }
      const kind = message.role === 'assistant' ? 'text' : 'reasoning';
      const { id, content = '' } = message;
      const streamed = this.text.said[kind].has(id) || this.renamed.has(id);
      if (this.isOld(message) || !(streamed || isRecent)) return undefined;
      if (!streamed) this.renamed.set(id, dropped[kind](content));
      this.confirm(kind, message);
      if (message.role === 'assistant') this.confirmCalls(message);
      return [...(this.renamed.get(id)?.ids ?? []), id];
    });
  }

  /** Called when the run is over: all that it has shown is history to the next. */
  remember(): void {
    const { said } = this.text;
    for (const ids of [said.text, said.reasoning, this.renamed, this.calls.asked]) {
      for (const id of ids.keys()) this.seen.set(id, true);
    }
  }

  /** A message can be this run's only if no user message follows it, or if the run streamed it. */
  private notes(
    messages: readonly Message[],
    read: (message: Message, isRecent: boolean, isLast: boolean) => Sources | undefined,
  ): Notes {
    const prompt = messages.map(({ role }) => role).lastIndexOf('user');
    const sources = messages.map((message, at) => read(message, at > prompt, at === messages.length - 1) ?? null);
    const kept = messages.map((message, at) => (sources[at] ? withoutContent(message) : message));
    return { fields: { messages: kept }, form: { sources } };
  }

  private isOld(message: From<'assistant' | 'reasoning'>): boolean {
    const calls = message.role === 'assistant' ? (message.toolCalls ?? []) : [];
    return this.seen.has(message.id) || calls.some(({ id }) => this.seen.has(id) && !this.calls.asked.has(id));
  }

  private answer(message: From<'tool'>): Sources | undefined {
    const { id: messageId, toolCallId } = message;
    if (this.calls.pending(toolCallId)) this.calls.result({ ...message, messageId }, { messageId, listed: true });
    return this.calls.asked.has(toolCallId) ? [] : undefined;
  }

  /** Gives a function that matches new ids, in order, with the streamed messages that the snapshot leaves out. */
  private droppedText(kind: PartKind, listed: ReadonlySet<string>) {
    const dropped = [...this.text.said[kind].values()].filter(
      (said) => !listed.has(said.id) && !this.replaced.has(said),
    );
    let next = 0;
    // The copy may divide the text differently, so what is left of one message can begin the next.
    let left = '';
    return (content: string) => {
      const ids: string[] = [];
      let covered = 0;
      const take = (piece: string): boolean => {
        const wanted = content.slice(covered, covered + piece.length);
        if (!piece.startsWith(wanted)) return false;
        covered += wanted.length;
        left = piece.slice(wanted.length);
        return true;
      };
      take(left);
      for (let at = next, said = dropped[at]; said && covered < content.length; said = dropped[++at]) {
        if (!take(textOf(said))) continue;
        ids.push(said.id);
        this.replaced.add(said);
        next = at + 1;
      }
      return { ids, text: content.slice(0, covered) };
    };
  }

  private confirm(kind: PartKind, message: From<'assistant' | 'reasoning'>): void {
    const { id, content = '', subagentRunId: tag, encryptedValue } = message;
    const { text } = this;
    const renamed = this.renamed.get(id);
    const known = text.said[kind].get(id);
    const missing = this.top.parts.missingFrom((renamed?.text ?? '') + (known ? textOf(known) : ''), content);
    const signed = text.said[kind].get(renamed?.ids.at(-1) ?? id);
    const opens = missing === '' ? !signed && kind === 'reasoning' && encryptedValue !== undefined : !known?.open;
    if (opens) text.start(kind, id, tag);
    text.append(kind, id, tag, missing);
    if (encryptedValue !== undefined) text.sign(text.said[kind].get(id) ?? signed, encryptedValue);
    if (opens) text.end(kind, id);
  }

  private confirmCalls({ id: parentMessageId, subagentRunId, toolCalls = [] }: From<'assistant'>): void {
    const { calls } = this;
    for (const toolCall of toolCalls) {
      const { id: toolCallId, function: called, encryptedValue, metadata } = toolCall;
      if (!calls.asked.has(toolCallId)) {
        calls.start({ toolCallId, toolCallName: called.name, parentMessageId, subagentRunId, metadata });
        calls.append(toolCallId, subagentRunId, called.arguments);
        calls.end(toolCallId, marksOf(toolCall));
      }
      if (encryptedValue !== undefined) calls.sign(toolCallId, encryptedValue);
    }
  }
}

function textOf({ parts }: Said): string {
  return parts.map(({ text }) => text).join('');
}

function withoutContent(message: Message): JsonObject {
  const blank = { ...message, ...(message.content !== undefined && { content: '' }) };
  if (message.role !== 'assistant' || !message.toolCalls) return blank;
  const toolCalls = message.toolCalls.map((call) => ({ ...call, function: { ...call.function, arguments: '' } }));
  return { ...blank, toolCalls };
}
