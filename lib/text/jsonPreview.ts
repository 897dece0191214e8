import { compact, type Json, setField } from '../json.js';
import { JsonReader, type Level } from './jsonReader.js';

/**
 * What a new value costs, in characters that must arrive to pay for it. Each one needs a copy of every container that
 * is still open, so this is what keeps the total linear.
 */
const price = { element: 1 / 12, member: 1 / 2, level: 1 };
/** What each piece may spend beyond its length, so that a value with few members never lags. */
const allowance = 72;

/**
 * The value of JSON text that is still arriving: a guess, for display. A value never changes once it is returned,
 * and shares its finished parts with the later ones. Text that is not JSON leaves the last good value in place.
 */
export class JsonPreview {
  /** Absent until a value has begun. */
  value: Json | undefined;
  private readonly reader = new JsonReader();
  /** How many characters have been read since `value` was made. */
  private unshown = 0;
  private cost = 0;
  private broken = false;

  /** Whether `value` is behind the text. */
  get lags(): boolean {
    return this.unshown > 0;
  }

  add(piece: string): void {
    if (this.broken) return;
    try {
      this.reader.read(piece);
    } catch {
      this.broken = true;
    }
    this.unshown += piece.length;
    if (this.unshown + allowance >= this.cost) this.catchUp();
  }

  catchUp(): void {
    const { levels, innermost } = this.reader;
    this.unshown = 0;
    this.cost = 0;
    this.value = levels.reduceRight((member, level) => this.copyWith(level, member), innermost);
  }

  private copyWith({ container, key, size }: Level, member: Json | undefined): Json {
    const isArray = Array.isArray(container);
    this.cost += price.level + size * (isArray ? price.element : price.member);
    if (isArray) return member === undefined ? container.slice() : container.concat([member]);
    const copy = compact(container);
    setField(copy, key, member);
    return copy;
  }
}
