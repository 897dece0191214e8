import type { Lane, Notes, Part, PartKind } from '../../kit.js';
import type { Chunk, ProviderMetadata } from './schema.js';
import { readSigned, redactedKey } from './signatures.js';

/** Text and reasoning number their ids apart. */
export const keyOf = (kind: PartKind, id: string) => `${kind} ${id}`;

/** Reads the text and reasoning chunks. */
export class PartReader {
  /** The metadata that a part's deltas last gave it. A delta has no notes, so it goes on the part's end. */
  private readonly latest = new WeakMap<Part, ProviderMetadata>();
  private readonly lane: Lane;
  /** The part that the latest delta went to, which is nearly always the next one's too. */
  private flowing: { readonly id: string; readonly part: Part } | undefined;

  constructor(lane: Lane) {
    this.lane = lane;
  }

  start(kind: PartKind, { id, providerMetadata }: Chunk<'text-start' | 'reasoning-start'>): void {
    const notes = { fields: { providerMetadata: readSigned(providerMetadata).others }, form: { id } };
    const part = this.lane.run.parts.open(keyOf(kind, id), kind, notes);
    this.sign(part, providerMetadata);
  }

  append(kind: PartKind, { id, delta, providerMetadata }: Chunk<'text-delta' | 'reasoning-delta'>): void {
    const { flowing, lane } = this;
    let part = flowing?.id === id && flowing.part.open && flowing.part.kind === kind ? flowing.part : undefined;
    if (part && delta !== '') lane.run.delta(kind === 'text' ? 'text.delta' : 'reasoning.delta', part, delta);
    else if (!part) {
      if (delta !== '') lane.run.parts.append(keyOf(kind, id), kind, delta);
      part = lane.open?.parts.at(keyOf(kind, id));
      this.flowing = part && { id, part };
    }
    if (!part || !providerMetadata) return;
    const { signed, others } = readSigned(providerMetadata);
    if (signed) this.latest.delete(part);
    else if (others) this.latest.set(part, structuredClone(others));
    this.sign(part, providerMetadata);
  }

  end(kind: PartKind, { id, providerMetadata, citations }: Omit<Chunk<'text-end'>, 'type'>): void {
    const run = this.lane.open;
    const part = run?.parts.at(keyOf(kind, id));
    if (!run || !part?.open)
      return this.lane.report.repair('stray-event', `A ${kind} part that was not open was ended.`);
    this.sign(part, providerMetadata);
    const metadata = providerMetadata ? readSigned(providerMetadata).others : this.latest.get(part);
    run.emit({ type: `${kind}.end`, id: part.id, fields: { providerMetadata: metadata, citations } });
    for (const { source } of citations ?? []) {
      const url = source.sourceType === 'url' ? source.url : undefined;
      run.emit({ type: 'source', url, title: source.title, form: { listed: true } });
    }
  }

  private sign(part: Part, metadata: ProviderMetadata | undefined): void {
    const { signed, others } = readSigned(metadata);
    if (!signed || signed.signature === part.signature) return;
    const { signature, provider, key } = signed;
    const notes: Notes = { fields: { providerMetadata: others }, form: { provider, key } };
    const redacted = key === redactedKey || undefined;
    this.lane.run.emit({ type: 'signature', of: part.kind, id: part.id, signature, redacted, ...notes });
  }
}
