import type { Part, PartKind } from '../../events/state.js';
import type { Notes } from './draft.js';
import type { RunWriter } from './runWriter.js';

/** Whatever the source addresses a block by: an index, or an id of its own. */
export type Key = string | number;

/** Writes the text and reasoning of one run. */
export class PartWriter {
  private readonly run: RunWriter;
  private readonly keyed = new Map<Key, Part>();
  private flowing: Part | undefined;
  private count = 0;

  constructor(run: RunWriter) {
    this.run = run;
  }

  /**
   * For sources with no block boundaries: a part lasts until the kind changes or something else is written.
   * `notes` go on the part, if this starts one. Returns the part, unless the text is empty.
   */
  say(kind: PartKind, text: string, notes?: () => Notes): Part | undefined {
    if (text === '') return undefined;
    if (!this.flowing?.open || this.flowing.kind !== kind) this.flowing = this.create(kind, notes?.());
    this.write(this.flowing, text);
    return this.flowing;
  }

  /** Ends the part that {@link say} is writing. */
  pause(): void {
    if (this.flowing) this.end(this.flowing);
    this.flowing = undefined;
  }

  open(key: Key, kind: PartKind, notes?: Notes): Part {
    const known = this.keyed.get(key);
    if (known?.open && known.kind === kind) {
      this.run.report.repair('stray-event', `A ${kind} part was started twice; the second start was dropped.`);
      return known;
    }
    const part = this.create(kind, notes);
    this.keyed.set(key, part);
    return part;
  }

  /** The latest part at a key in this response, open or not. */
  at(key: Key): Part | undefined {
    return this.keyed.get(key);
  }

  append(key: Key, kind: PartKind, text: string): void {
    if (text !== '') this.write(this.opened(key, kind), text);
  }

  /** Ends a part. `whole` is the source's copy of its text, which adds only what was not streamed. */
  close(key: Key, whole?: { kind: PartKind; text: string }): void {
    const known = this.keyed.get(key);
    const part = whole && whole.text !== '' && known?.kind !== whole.kind ? this.opened(key, whole.kind) : known;
    if (!part) return;
    if (whole) this.confirm(part, whole.text);
    this.end(part);
  }

  /** Adds whatever a whole copy holds beyond the text that was streamed. */
  confirm(part: Part, whole: string): void {
    const missing = this.missingFrom(part.text, whole);
    if (missing === '') return;
    if (part.open) this.write(part, missing);
    else this.end(this.whole(part.kind, missing));
  }

  /** The end of `whole` that was not streamed. Streamed text cannot be withdrawn, so a copy that differs adds nothing. */
  missingFrom(streamed: string, whole: string): string {
    if (whole.startsWith(streamed)) return whole.slice(streamed.length);
    if (!streamed.startsWith(whole)) {
      this.run.report.lose('copy-differs', 'A whole copy differs from the text that was streamed, which stands.');
    }
    return '';
  }

  /** Starts a part that arrived in one piece. It stays open, for a signature. */
  whole(kind: PartKind, text: string): Part {
    const part = this.create(kind);
    if (text !== '') this.write(part, text);
    return part;
  }

  end(part: Part): void {
    if (part.open) this.run.emit({ type: `${part.kind}.end`, id: part.id });
  }

  /** Keys are scoped to one response. */
  forget(): void {
    this.keyed.clear();
    this.flowing = undefined;
  }

  private opened(key: Key, kind: PartKind): Part {
    const known = this.keyed.get(key);
    if (known?.open && known.kind === kind) return known;
    this.run.report.repair('missing-start', `Some ${kind} came with no part open; one was started.`);
    return this.open(key, kind);
  }

  private create(kind: PartKind, notes?: Notes): Part {
    this.pause();
    this.run.respond();
    const id = `${this.run.id}.${++this.count}`;
    this.run.emit({ type: `${kind}.start`, id, ...notes });
    const part = this.run.state.parts.get(id);
    if (!part) throw new Error(`Run ${this.run.id} has ended and cannot be written to.`);
    return part;
  }

  private write(part: Part, text: string): void {
    this.run.delta(part.kind === 'text' ? 'text.delta' : 'reasoning.delta', part, text);
  }
}
