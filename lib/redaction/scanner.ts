import type { Finder, Range } from './secrets.js';

/** Gives the text to write for a stretch that is kept, from its position in all that was scanned. */
type Restore = (kept: string, position: number) => string;

/** Replaces the secrets in text that comes in pieces. It holds back only what could still be part of one. */
export class Scanner {
  /** How many secrets it has replaced. */
  replaced = 0;
  private text = '';
  /** Positions in `text`: no new match can start before `decided`, and `written` is how far the output has come. */
  private decided = 0;
  private written = 0;
  /** The end of the latest match. One that overlaps it shares its replacement. */
  private covered = 0;
  private forgotten = 0;
  /** For each finder whose matches cannot overlap, where its last sure one ended in all that was scanned. */
  private readonly resumes: number[] = [];
  /** Where text went on after a flush, in all that was scanned. */
  private readonly seams: number[] = [];
  private readonly finders: readonly Finder[];
  private readonly context: number;
  private readonly replacement: string;
  private readonly restore: Restore | undefined;

  constructor(finders: readonly Finder[], replacement: string, restore?: Restore) {
    this.finders = finders;
    this.context = finders.reduce((most, { context }) => Math.max(most, context), 0);
    this.replacement = replacement;
    this.restore = restore;
  }

  /** Takes a piece, and returns the text that is now safe to show. */
  push(piece: string): string {
    this.text += piece;
    return this.release(false);
  }

  /** Returns all that is held. If more comes after all and completes a secret, that part of it is still replaced. */
  flush(piece = ''): string {
    this.text += piece;
    const output = this.release(true);
    const seam = this.forgotten + this.text.length;
    if (this.context > 0 && this.seams.at(-1) !== seam) this.seams.push(seam);
    return output;
  }

  private release(all: boolean): string {
    const { text } = this;
    let undecided = text.length;
    for (const finder of this.finders) undecided = Math.min(undecided, finder.undecided(text));
    const decided = Math.max(this.decided, undecided);
    const found = this.search(decided);
    const safe = all ? text.length : decided;
    let output = '';
    for (const [start, end] of found.length > 1 ? found.sort(([left], [right]) => left - right) : found) {
      if (start >= safe) break;
      if (end <= this.written) continue;
      if (start >= this.covered) output += this.keep(start) + this.replacement;
      this.replaced++;
      this.covered = this.written = end;
    }
    output += this.keep(safe);
    this.forgetBefore(decided);
    return output;
  }

  private search(decided: number): Range[] {
    const { text, forgotten } = this;
    const found: Range[] = [];
    this.finders.forEach((finder, index) => {
      const before = found.length;
      finder.find(text, Math.max(this.decided, (this.resumes[index] ?? 0) - forgotten), found);
      if (finder.overlaps) return;
      // A search that began inside a match would be out of step with the text after it.
      for (const [start, end] of found.slice(before)) {
        if (start < decided && end < text.length) this.resumes[index] = forgotten + end;
      }
      for (const seam of this.seams) this.searchAfresh(finder, seam - forgotten, found);
    });
    return found;
  }

  /** What follows a flush is also a text of its own, so `\b` or `^` holds at its start whatever came before. */
  private searchAfresh(finder: Finder, seam: number, found: Range[]): void {
    const fresh: Range[] = [];
    finder.find(this.text.slice(seam), Math.max(0, this.decided - seam), fresh);
    for (const [start, end] of fresh) if (start < finder.context) found.push([seam + start, seam + end]);
  }

  private keep(end: number): string {
    const { written } = this;
    if (end <= written) return '';
    this.written = end;
    const kept = this.text.slice(written, end);
    return this.restore ? this.restore(kept, this.forgotten + written) : kept;
  }

  private forgetBefore(decided: number): void {
    const length = Math.max(0, decided - this.context);
    this.text = this.text.slice(length);
    this.decided = decided - length;
    this.written -= length;
    this.covered -= length;
    this.forgotten += length;
    while ((this.seams[0] ?? Infinity) <= this.forgotten) this.seams.shift();
  }
}
