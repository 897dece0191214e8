import { compact, fieldsOf, formOf, noted, type Part, type RunEventOf, type RunState } from '../../kit.js';
import type { AiSdkEvent, Chunk, ProviderMetadata } from './schema.js';
import { type Signed, signedBy, signsLast, withSigned } from './signatures.js';

type End = RunEventOf<'text.end' | 'reasoning.end'>;

/** The metadata that came with an event. It was valid in this dialect when it came. */
export const metadataOf = (event: Parameters<typeof fieldsOf>[0]) =>
  fieldsOf(event, 'providerMetadata') as ProviderMetadata | undefined;

/** Writes the text and reasoning of one run. */
export class PartWriter {
  /** The wire id of each part of the step in progress, by the part's position. */
  private readonly ids: string[] = [];
  private readonly signed = new WeakMap<Part, Signed>();
  /** A part cannot be signed once it has ended, so the end of unsigned reasoning waits while a signature may come. */
  private readonly unended = new Map<Part, End>();
  private readonly waitsLong: boolean;
  private readonly run: RunState;
  private readonly emit: (chunk: AiSdkEvent) => void;

  constructor(run: RunState, emit: (chunk: AiSdkEvent) => void) {
    this.run = run;
    this.emit = emit;
    this.waitsLong = signsLast(run);
  }

  idOf(part: Part): string {
    return this.ids[part.index] ?? part.id;
  }

  start(part: Part): void {
    this.moveOn();
    const given = noted(formOf(part.start).id);
    const isTaken = (block: Part | { kind: 'call' }) =>
      block !== part && block.kind === part.kind && block.open && this.idOf(block) === given;
    const id = given === undefined || this.run.step?.blocks.some(isTaken) ? part.id : given;
    this.ids[part.index] = id;
    this.emit(compact({ type: `${part.kind}-start`, id, providerMetadata: metadataOf(part.start) }));
  }

  end(event: End, part: Part): void {
    if (part.kind === 'reasoning' && !event.cut && part.signature === undefined) this.unended.set(part, event);
    else this.writeEnd(event, part);
  }

  /** Returns false when the part's end has been written. */
  sign(event: RunEventOf<'signature'>, part: Part): boolean {
    const end = this.unended.get(part);
    if (!part.open && !end) return false;
    const signed = signedBy(event, event.signature, this.run);
    const providerMetadata = withSigned(metadataOf(event), signed);
    this.signed.set(part, signed);
    this.emit({ type: `${part.kind}-delta`, id: this.idOf(part), delta: '', providerMetadata });
    if (end) this.writeEnd(end, part);
    return true;
  }

  /** Called before other content, after which few sources still sign a part. */
  moveOn(): void {
    if (!this.waitsLong) this.flush();
  }

  flush(): void {
    for (const [part, end] of this.unended) this.writeEnd(end, part);
  }

  private writeEnd(event: End, part: Part): void {
    this.unended.delete(part);
    const given = metadataOf(event);
    // Metadata replaces what the part had, so it has to hold the signature again.
    const providerMetadata = given && withSigned(given, this.signed.get(part));
    // They were valid in this dialect when they came.
    const citations = event.extra?.fields?.citations as Chunk<'text-end'>['citations'];
    this.emit(compact({ type: `${part.kind}-end`, id: this.idOf(part), citations, providerMetadata }));
  }
}
