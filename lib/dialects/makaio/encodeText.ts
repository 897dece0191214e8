import {
  fieldsOf,
  formOf,
  isJsonObject,
  type Output,
  type Part,
  type PartKind,
  type RunEventOf,
  TextBuffer,
} from '../../kit.js';
import type { Source } from './encodeBus.js';
import type { Frame } from './encodeFrame.js';
import type { Identity, MakaioEvent } from './schema.js';

/**
 * Writes the text, or the reasoning, of one turn. Deltas on the bus name no block, so parts that overlap share one.
 * For a stream that came from the bus, the steps and whole copies are written where its echoes put them.
 */
export class TextWriter {
  /** The text of the blocks before the latest. */
  earlier = '';
  private buffer = new TextBuffer();
  private readonly kind: PartKind;
  private readonly frame: Frame;
  private readonly out: Output<MakaioEvent>;
  private ids: Identity;
  private openParts = 0;
  /** The run's step that the latest block is in. */
  private step: number | undefined;
  private blockIndex: number | undefined;
  private readonly copies = new Set<unknown>();

  constructor(kind: PartKind, frame: Frame, out: Output<MakaioEvent>) {
    this.kind = kind;
    this.frame = frame;
    this.out = out;
    this.ids = frame.ids;
  }

  /** The text of the latest block. */
  get text(): string {
    return this.buffer.toString();
  }

  start(event: Part['start'], step: number): void {
    const { ids, sameBlock } = formOf(event);
    this.frame.open();
    this.ids = this.frame.idsOf(event);
    // Until the source's block has had a copy, nothing on the bus could part it from one that an operator adds.
    const joins = !ids && step === this.step && this.blockIndex === undefined && this.copies.size === 0;
    if (this.openParts++ > 0 || sameBlock || joins) return;
    this.step = step;
    this.earlier += this.text;
    this.buffer = new TextBuffer();
    this.copies.clear();
    const opening = { stepType: this.kind, blockData: { type: this.kind } };
    this.blockIndex = ids ? undefined : this.frame.startStep(opening, { at: event.at });
  }

  delta({ text, at }: RunEventOf<`${PartKind}.delta`>): void {
    this.buffer.add(text);
    // Spelled out, since this runs for every delta and a spread costs several times as much.
    const { agentId, adapterId, adapterName, adapterSessionId, sessionId, messageId, turnId } = this.ids;
    const event: Extract<MakaioEvent, { subject: `agent.${'message' | 'reasoning'}_delta` }> =
      this.kind === 'text'
        ? { subject: 'agent.message_delta', payload: { text, agentId, adapterId, adapterName, adapterSessionId } }
        : {
            subject: 'agent.reasoning_delta',
            payload: { content: text, agentId, adapterId, adapterName, adapterSessionId },
          };
    const { clientId, providerConfigId } = this.ids;
    const { payload } = event;
    if (sessionId !== undefined) payload.sessionId = sessionId;
    if (messageId !== undefined) payload.messageId = messageId;
    if (turnId !== undefined) payload.turnId = turnId;
    if (clientId !== undefined) payload.clientId = clientId;
    if (providerConfigId !== undefined) payload.providerConfigId = providerConfigId;
    if (at !== undefined) payload.occurredAt = at;
    this.out.emit(event);
  }

  end({ cut, at }: RunEventOf<`${PartKind}.end`>): void {
    // A block that is broken off gets no copies, and its step stays open.
    if (--this.openParts > 0 || cut || this.blockIndex === undefined) return;
    this.writeWhole(this.text, { at });
    this.frame.finishStep(this.kind, this.blockIndex, { type: this.kind, content: this.text }, { at });
  }

  echo(event: RunEventOf<'echo'>): void {
    const { subject, blockIndex, blockData, opensEmpty, empty } = formOf(event);
    const { kind: type } = this;
    // A block that an operator made gets its step and its copies from us.
    const isOurs = this.blockIndex !== undefined;
    if (subject === 'agent.step.started') {
      if (isOurs && this.openParts > 0) return;
      const content = opensEmpty ? { type, content: '' } : undefined;
      this.frame.startStep(
        { stepType: type, blockData: isJsonObject(blockData) ? { type } : undefined, content },
        event,
      );
      return;
    }
    // An operator may have removed the block that this repeats.
    if (!empty && (isOurs || this.text === '' || this.copies.has(subject))) return;
    const content = empty ? '' : this.text;
    if (!empty) this.copies.add(subject);
    if (subject !== 'agent.step.finished') this.writeWhole(content, event);
    else this.frame.finishStep(type, blockIndex, { type, content, ...fieldsOf(event, 'block') }, event);
  }

  private writeWhole(content: string, source: Source): void {
    this.frame.send(this.kind === 'text' ? 'agent.message' : 'agent.reasoning', { content }, source);
  }
}
