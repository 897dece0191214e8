import { compact, formOf, noted, type Part, type PartKind, type RunEventOf } from '../../kit.js';
import { writeContent } from './content.js';
import { marked } from './conventions.js';
import type { AgentOutput } from './encodeAgent.js';
import type { RunScope } from './encodeRun.js';
import type { ToolWriter } from './encodeTools.js';

/** Writes the text and reasoning messages of one agent. */
export class TextWriter {
  /** The message id of each part of the step in progress, by the part's position. */
  private messageIds: string[] = [];
  private readonly scope: RunScope;
  private readonly calls: ToolWriter;
  private readonly out: AgentOutput;

  constructor(scope: RunScope, calls: ToolWriter, out: AgentOutput) {
    this.scope = scope;
    this.calls = calls;
    this.out = out;
  }

  idOf(part: Part): string {
    return this.messageIds[part.index] ?? part.id;
  }

  startStep(): void {
    this.calls.message = undefined;
    this.messageIds = [];
  }

  start(part: Part): void {
    const { kind, start } = part;
    const { scope, out } = this;
    const given = noted(formOf(start).messageId);
    const messageId = this.claim(kind, given);
    this.messageIds[part.index] = messageId;
    this.calls.message = kind === 'text' ? messageId : undefined;
    if (given !== undefined) scope.ledger.add(given, part);
    if (kind === 'text') {
      const name = noted(start.extra?.fields?.name);
      out.write(compact({ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant', name }), start);
      return;
    }
    if (given === undefined) out.bracket({ type: 'REASONING_START', messageId }, start);
    out.write({ type: 'REASONING_MESSAGE_START', messageId, role: 'reasoning' }, start);
  }

  end(event: RunEventOf<'text.end' | 'reasoning.end'>, part: Part): void {
    const messageId = this.idOf(part);
    const type = part.kind === 'text' ? 'TEXT_MESSAGE_END' : 'REASONING_MESSAGE_END';
    // The client keeps this event's metadata on the message, and not that of the encrypted value.
    const metadata = marked({ cut: event.cut, redacted: part.redacted });
    this.out.write(compact({ type, messageId, metadata }), event);
    const ownsSpan = part.kind === 'reasoning' && formOf(part.start).messageId === undefined;
    if (ownsSpan) this.out.bracket({ type: 'REASONING_END', messageId }, event);
  }

  /** Writes a user or system message. Returns false for one that is not to be shown, or is more than text. */
  input(event: RunEventOf<'input'>): boolean {
    const { scope, out } = this;
    const form = formOf(event);
    const given = noted(form.messageId);
    const content = writeContent(event);
    if (given !== undefined) scope.ledger.inputs.set(given, content);
    const shown = given === undefined ? scope.thread.options.showInputs : !form.listed;
    if (!shown || typeof content !== 'string') return false;
    const messageId = this.claim('text', given);
    const role = form.role === 'developer' && event.role === 'system' ? 'developer' : event.role;
    this.calls.message = undefined;
    out.write(compact({ type: 'TEXT_MESSAGE_START', messageId, role, name: noted(event.extra?.fields?.name) }), event);
    if (content !== '') out.write({ type: 'TEXT_MESSAGE_CONTENT', messageId, delta: content }, event);
    out.write({ type: 'TEXT_MESSAGE_END', messageId }, event);
    return true;
  }

  /** The id for a new message: its source's own, unless a message that is open has it. */
  private claim(kind: PartKind, given: string | undefined): string {
    const isOpen = given !== undefined && this.scope.ledger.parts[kind].get(given)?.at(-1)?.open;
    return this.scope.messageId(isOpen ? undefined : given, this.out.tag);
  }
}
