import { isJsonObject, type JsonObject, type Part, type PartKind, type RunWriter, TextBuffer } from '../../kit.js';
import { notesOn } from './notes.js';
import type { Identity, Payload } from './schema.js';

type Copy = 'step' | 'whole';

/** A block as makaio sees it: deltas of one kind, up to the copies that repeat them. It may span several parts. */
interface TextBlock {
  readonly buffer: TextBuffer;
  part: Part | undefined;
  readonly step: number;
  started: boolean;
  readonly copies: Set<Copy>;
}

/**
 * Reads the text and reasoning of one turn. The same words can come as deltas, in `step.finished`, in `message` or
 * `reasoning`, and in the closing events, in an order that depends on the adapter and with no id to tie them together.
 * So a copy belongs to the latest block of its kind, unless that block already has a copy of the same sort.
 */
export class TextReader {
  private readonly run: RunWriter;
  /** Makes sure that a response is in progress. */
  private readonly speak: () => void;
  private readonly blocks: Record<PartKind, TextBlock | undefined> = { text: undefined, reasoning: undefined };
  private earlierText = '';

  constructor(run: RunWriter, speak: () => void) {
    this.run = run;
    this.speak = speak;
  }

  delta(kind: PartKind, text: string, payload: Identity): void {
    if (text === '') return;
    const block = this.blocks[kind];
    const continues = block !== undefined && block.copies.size === 0 && this.isCurrent(block);
    this.write(kind, continues ? block : this.begin(kind), text, payload);
  }

  started(kind: PartKind, payload: Payload<'agent.step.started'>): void {
    const { stepType, blockIndex, blockData, content } = payload;
    const latest = this.blocks[kind];
    // The SDK adapters open a step only after its deltas.
    const afterTheFact = latest && !latest.started && !latest.copies.has('step') && this.isCurrent(latest);
    const block = afterTheFact ? latest : this.begin(kind);
    block.started = true;
    const opening = content?.type === 'text' || content?.type === 'reasoning' ? content.content : undefined;
    const form = {
      subject: 'agent.step.started',
      stepType,
      blockIndex,
      blockData,
      opensEmpty: opening === '' || undefined,
    };
    this.run.emit({ type: 'echo', ...notesOn(payload, form) });
    if (opening && block.buffer.length === 0) this.write(kind, block, opening, payload);
  }

  copy(kind: PartKind, sort: Copy, text: string, payload: Identity, form: JsonObject, fields?: JsonObject): void {
    if (text !== '') {
      const latest = this.blocks[kind];
      const block = latest && !latest.copies.has(sort) && this.repeats(latest, text) ? latest : this.begin(kind);
      this.write(kind, block, this.run.parts.missingFrom(block.buffer.toString(), text), payload);
      block.copies.add(sort);
      if (block.part) this.run.parts.end(block.part);
    } else if (this.blocks[kind]?.buffer.length === 0) this.blocks[kind].copies.add(sort);
    const notes = notesOn(payload, { ...form, kind, empty: text === '' || undefined });
    this.run.emit({ type: 'echo', ...notes, fields: { block: fields } });
  }

  /** The text that a closing event's `message` adds, and which text it repeats: the last block's, or the whole turn's. */
  compare(message: string): { missing: string; repeats: 'last' | 'all' } {
    const latest = this.blocks.text;
    const last = latest?.buffer.toString() ?? '';
    const all = this.earlierText + last;
    if (message !== last && all !== last && message.startsWith(all))
      return { missing: message.slice(all.length), repeats: 'all' };
    const isNews = message !== last && !(latest && last !== '' && this.isCurrent(latest));
    return { missing: isNews ? message : this.run.parts.missingFrom(last, message), repeats: 'last' };
  }

  /** Writes what only a closing event said. */
  conclude(text: string, payload: Identity): void {
    const latest = this.blocks.text;
    if (text !== '') this.write('text', latest && this.isCurrent(latest) ? latest : this.begin('text'), text, payload);
  }

  get said(): { last: string; all: string } {
    const last = this.blocks.text?.buffer.toString() ?? '';
    return { last, all: this.earlierText + last };
  }

  private repeats(block: TextBlock, text: string): boolean {
    const said = block.buffer.toString();
    if (text === said) return this.isCurrent(block) || block.copies.size === 0 || !this.run.state.step?.response;
    return this.isCurrent(block) && (block.copies.size === 0 || text.startsWith(said));
  }

  private isCurrent(block: TextBlock): boolean {
    return block.step === this.run.state.responding?.index;
  }

  private begin(kind: PartKind): TextBlock {
    const earlier = this.blocks[kind];
    if (earlier?.part) this.run.parts.end(earlier.part);
    if (kind === 'text') this.earlierText += earlier?.buffer.toString() ?? '';
    this.speak();
    const block = {
      buffer: new TextBuffer(),
      part: undefined,
      step: this.run.state.steps - 1,
      started: false,
      copies: new Set<Copy>(),
    };
    this.blocks[kind] = block;
    return block;
  }

  private write(kind: PartKind, block: TextBlock, text: string, payload: Identity): void {
    if (text === '') return;
    const sameBlock = block.buffer.length > 0 || undefined;
    block.part = this.run.parts.say(kind, text, () => notesOn(payload, { sameBlock }));
    block.buffer.add(text);
  }
}

export function metadataOf(block: Payload<'agent.step.finished'>['content']): JsonObject | undefined {
  return block.type === 'reasoning' && isJsonObject(block.metadata) ? { metadata: block.metadata } : undefined;
}
