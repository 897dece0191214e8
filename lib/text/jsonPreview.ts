import { JSONParser, type ParsedElementInfo } from '@streamparser/json';
import type { Json } from '../json.js';
import { defaultLimits } from '../limits.js';
import { beforeHalfEscape } from './boundaries.js';

/**
 * What a new value costs, in characters that must arrive to pay for it. Each one needs a call into the parser and a
 * copy of every container that is still open, so this is what keeps the total linear.
 */
const price = { characterRead: 1 / 1024, element: 1 / 32, member: 1 / 2, level: 1 };
/** What each piece may spend beyond its length, so that a small value never lags. */
const allowance = 32;

type Container = Json[] | Record<string, Json>;

/**
 * The value of JSON text that is still arriving: a guess, for display. A value never changes once it is returned,
 * and shares its finished parts with the later ones. Text that is not JSON leaves the last good value in place.
 */
export class JsonPreview {
  /** Absent until a value has begun. */
  value: Json | undefined;
  private readonly parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
  private latest: ParsedElementInfo | undefined;
  private unread = '';
  private length = 0;
  private cost = 0;
  private broken = false;

  constructor() {
    this.parser.onValue = (element) => {
      if (element.stack.length > defaultLimits.jsonDepth) throw new RangeError('too deep');
      this.latest = element;
    };
  }

  /** Whether `value` is behind the text. */
  get lags(): boolean {
    return this.unread !== '';
  }

  add(piece: string): void {
    if (this.broken) return;
    this.unread += piece;
    this.length += piece.length;
    if (this.unread.length + allowance >= this.cost) this.catchUp();
  }

  catchUp(): void {
    // The parser shows nothing of a string while it is in the middle of an escape.
    const end = beforeHalfEscape(this.unread);
    const text = this.unread.slice(0, end);
    this.unread = this.unread.slice(end);
    try {
      this.parser.write(text);
    } catch {
      this.broken = true;
    }
    const { latest } = this;
    this.latest = undefined;
    if (latest && latest.stack.length <= defaultLimits.jsonDepth) this.value = this.copyOpenPath(latest);
  }

  /** The parser goes on changing its open containers, and never a closed one. Its types do not say that all is JSON. */
  private copyOpenPath({ value, key, parent, stack }: ParsedElementInfo): Json | undefined {
    this.cost = this.length * price.characterRead + stack.length * price.level;
    let inner = value as Json | undefined;
    for (const level of [...stack, { key, value: parent }].reverse()) {
      if (level.value) inner = this.copyWith(level.value as Container, level.key, inner);
    }
    return inner;
  }

  private copyWith(container: Container, key: string | number | undefined, member: Json | undefined): Json {
    if (!Array.isArray(container)) {
      this.cost += Object.keys(container).length * price.member;
      return member === undefined || key === undefined ? { ...container } : { ...container, [key]: member };
    }
    this.cost += container.length * price.element;
    const copy = container.slice();
    if (member !== undefined) copy[Number(key)] = member;
    return copy;
  }
}
