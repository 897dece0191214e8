import { compact } from '../json.js';
import { beforeHalfWord } from '../text/boundaries.js';
import type { Extra, RunEvent, RunEventOf } from './schema.js';
import type { SignatureGuard } from './signatureGuard.js';
import type { Part, PartKind } from './state.js';

/** Rewrites one text part as a row of text and reasoning parts, divided where its tags are. */
export class ThinkingSplitter {
  readonly signature: SignatureGuard;
  /** What could be the beginning of a tag. */
  private held = '';
  private kind: PartKind;
  /** The id of the part that is open in the output. One opens only when it has something to say. */
  private open: string | undefined;
  private count = 0;
  private ended = false;
  /** What the source's dialect kept of the part describes text, so it goes to the first text part. */
  private extra: Extra | undefined;
  private readonly tag: string;
  private readonly start: Part['start'];
  /** The tag that ends each kind of part. */
  private readonly tags: Record<PartKind, string>;
  private readonly emit: (event: RunEvent) => void;

  constructor(
    start: Part['start'],
    { tag, startsInside }: { tag: string; startsInside: boolean },
    signature: SignatureGuard,
    emit: (event: RunEvent) => void,
  ) {
    this.start = start;
    this.extra = start.extra;
    this.tag = tag;
    this.tags = { text: `<${tag}>`, reasoning: `</${tag}>` };
    this.kind = startsInside ? 'reasoning' : 'text';
    this.signature = signature;
    this.signature.changed = startsInside;
    this.emit = emit;
  }

  /** Opens the first part, if that has not been done, so that it keeps its place among the blocks of its step. */
  announce(): void {
    if (this.count === 0 && !this.ended) this.openPart();
  }

  push(delta: RunEventOf<'text.delta'>): void {
    const text = this.held + delta.text;
    let from = 0;
    for (let at = text.indexOf(this.tags[this.kind]); at >= 0; at = text.indexOf(this.tags[this.kind], from)) {
      this.say(text.slice(from, at), delta);
      from = at + this.tags[this.kind].length;
      this.closePart();
      this.kind = this.kind === 'text' ? 'reasoning' : 'text';
      this.signature.changed = true;
    }
    const rest = text.slice(from);
    const safe = beforeHalfWord(rest, this.tags[this.kind]);
    this.held = rest.slice(safe);
    this.say(rest.slice(0, safe), delta);
  }

  end(event: RunEventOf<'text.end'>): void {
    this.say(this.held);
    if (!this.signature.changed) this.announce();
    this.ended = true;
    this.signature.end();
    this.closePart(event);
  }

  private say(text: string, delta?: RunEventOf<'text.delta'>): void {
    if (text === '') return;
    const id = this.open ?? this.openPart();
    this.emit({
      ...delta,
      type: this.kind === 'text' ? 'text.delta' : 'reasoning.delta',
      run: this.start.run,
      id,
      text,
    });
  }

  private openPart(): string {
    const { start } = this;
    const isFirst = this.count++ === 0;
    this.open = isFirst ? start.id : `${start.id}~${this.tag}${this.count}`;
    const extra = this.kind === 'text' ? this.extra : undefined;
    if (extra) this.extra = undefined;
    this.emit(compact({ ...(isFirst && start), type: `${this.kind}.start`, run: start.run, id: this.open, extra }));
    return this.open;
  }

  private closePart(end?: RunEventOf<'text.end'>): void {
    if (this.open !== undefined) this.emit({ ...end, type: `${this.kind}.end`, run: this.start.run, id: this.open });
    this.open = undefined;
  }
}
