import { isCall, type Part, type PartKind, type RunWriter, TextBuffer, textContent } from '../../kit.js';
import { isMarkedStep } from './decodeSteps.js';

/** A message of this run. It is one part, unless it was reopened, or went on after a call. */
export interface Said {
  readonly id: string;
  readonly kind: PartKind;
  readonly run: RunWriter;
  readonly tag: string | undefined;
  readonly parts: Part[];
  /** Whether its source has yet to end it. A tool's result ends its part, and leaves this as it is. */
  open: boolean;
  readonly name?: string;
}

interface Input {
  readonly run: RunWriter;
  readonly role: 'user' | 'system' | 'developer';
  readonly name: string | undefined;
  readonly text: TextBuffer;
}

/** Reads the text and reasoning messages of one run and its sub-agents. */
export class TextReader {
  readonly said = { text: new Map<string, Said>(), reasoning: new Map<string, Said>() };
  /** The ids of the user and system messages that have been passed on. */
  readonly heard = new Set<string>();
  private readonly inputs = new Map<string, Input>();
  private readonly runOf: (tag: string | undefined) => RunWriter;

  constructor(runOf: (tag: string | undefined) => RunWriter) {
    this.runOf = runOf;
  }

  start(kind: PartKind, id: string, tag: string | undefined, name?: string): Said {
    const known = this.said[kind].get(id);
    const live = known?.run.isOpen ? known : undefined;
    if (live?.open) {
      live.run.report.repair('stray-event', `A ${kind} message was started twice; the second start was dropped.`);
      return live;
    }
    const said = live ?? { id, kind, run: this.runOf(tag), tag, parts: known?.parts ?? [], open: true, name };
    said.open = true;
    this.said[kind].set(id, said);
    this.openPart(said);
    return said;
  }

  startInput(id: string, tag: string | undefined, role: Input['role'], name: string | undefined): void {
    if (!this.inputs.has(id)) this.inputs.set(id, { run: this.runOf(tag), role, name, text: new TextBuffer() });
  }

  append(kind: PartKind, id: string, tag: string | undefined, text: string): void {
    if (text === '') return;
    const input = this.inputs.size > 0 && kind === 'text' ? this.inputs.get(id) : undefined;
    if (input) return input.text.add(text);
    let said = this.said[kind].get(id);
    if (!said?.open || !said.run.isOpen) {
      said = this.start(kind, id, tag);
      said.run.report.repair('missing-start', `Some ${kind} came with no message open; one was started.`);
    }
    said.run.delta(kind === 'text' ? 'text.delta' : 'reasoning.delta', this.partFor(said), text);
  }

  end(kind: PartKind, id: string, cut?: boolean): boolean {
    if (kind === 'text' && this.endInput(id)) return true;
    const said = this.said[kind].get(id);
    if (!said?.open) return false;
    said.open = false;
    const part = said.parts.at(-1);
    if (part?.open) said.run.emit({ type: `${kind}.end`, id: part.id, cut });
    return true;
  }

  /** Returns false when the message is not one of the response in progress. */
  sign(said: Said | undefined, signature: string, redacted?: boolean): boolean {
    const part = said?.parts.at(-1);
    if (!said || !part || said.run.state.responding?.blocks[part.index] !== part) return false;
    if (part.signature !== signature)
      said.run.emit({ type: 'signature', of: part.kind, id: part.id, signature, redacted });
    return true;
  }

  /** Passes on the user and system messages that were never ended: all, or those of one agent. */
  flush(only?: RunWriter): void {
    for (const [id, { run }] of this.inputs) if ((only ?? run) === run) this.endInput(id);
  }

  private endInput(messageId: string): boolean {
    const input = this.inputs.get(messageId);
    if (!input) return false;
    const { role, name, text } = input;
    const run = input.run.isOpen ? input.run : this.runOf(undefined);
    this.inputs.delete(messageId);
    this.heard.add(messageId);
    const content = textContent(text.toString());
    run.emit({
      type: 'input',
      role: role === 'user' ? role : 'system',
      content,
      fields: { name },
      form: { messageId, role },
    });
    return true;
  }

  /** Text that goes on after a call is a part of its own, or it would be shown above that call. */
  private partFor(said: Said): Part {
    const part = said.parts[said.parts.length - 1];
    if (!part?.open) return this.openPart(said);
    const { step } = said.run.state;
    const last = step?.blocks[step.blocks.length - 1];
    if (!last || !isCall(last) || isMarkedStep(step)) return part;
    said.run.parts.end(part);
    return this.openPart(said);
  }

  private openPart({ id, kind, run, parts, name }: Said): Part {
    const part = run.parts.open(id, kind, { fields: { name }, form: { messageId: id } });
    parts.push(part);
    return part;
  }
}
