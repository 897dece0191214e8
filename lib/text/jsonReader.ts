import { TextBuffer } from '../events/textBuffer.js';
import { type Json, setField } from '../json.js';
import { defaultLimits } from '../limits.js';
import { beforeHalfEscape, beforeHalfPair } from './boundaries.js';

/** An array or object that is still open. It holds its finished members only. */
export interface Level {
  readonly container: Json[] | Record<string, Json>;
  /** In an object, the name of the member being read. */
  key: string;
  size: number;
}

/** What the next character may be part of. A word is a number, `true`, `false` or `null`. */
type Expected = 'value' | 'key' | 'colon' | 'comma' | 'string' | 'name' | 'word';

const [quote, backslash] = [0x22, 0x5c];
const literals = new Map<string, Json>(Object.entries({ true: true, false: false, null: null }));
/** A word is read again for each preview, so it must be short. */
const longestWord = 1024;

/**
 * Parses JSON text that arrives in pieces, at a cost that does not depend on what came before. `@streamparser/json`
 * joins an unfinished string anew for each piece, which is quadratic.
 */
export class JsonReader {
  /** Outermost first. */
  readonly levels: Level[] = [];
  private whole: Json | undefined;
  private expected: Expected = 'value';
  private string = new TextBuffer();
  private word = '';
  /** What cannot be shown yet: the start of an escape, and the first half of a surrogate pair. */
  private halfEscape = '';
  private halfPair = '';

  /** What there is so far inside the innermost level, or the whole value when none is open. */
  get innermost(): Json | undefined {
    if (this.expected === 'string') return this.string.toString();
    if (this.expected !== 'word') return this.whole;
    const number = Number.parseFloat(this.word);
    return Number.isFinite(number) ? number : literals.get(this.word);
  }

  /** Throws at text that is not JSON. What it held before that piece of the string or word stays. */
  read(piece: string): void {
    const text = this.halfEscape + piece;
    this.halfEscape = '';
    for (let at = 0; at < text.length; ) {
      if (this.expected === 'string' || this.expected === 'name') at = this.readString(text, at);
      else if (this.expected === 'word') at = this.readWord(text, at);
      else if (this.readMark(text.charAt(at))) at++;
    }
  }

  /** Returns false for the first character of a word, which it leaves unread. */
  private readMark(mark: string): boolean {
    if (mark === ' ' || mark === '\n' || mark === '\r' || mark === '\t') return true;
    const { expected, levels } = this;
    const level = levels[levels.length - 1];
    const inArray = Array.isArray(level?.container);
    if (level && mark === (inArray ? ']' : '}') && (expected === 'comma' || this.isAtStartOf(level))) {
      levels.pop();
      this.finish(level.container);
    } else if (expected === 'value') return this.beginValue(mark);
    else if (expected === 'key' && mark === '"') this.expected = 'name';
    else if (expected === 'colon' && mark === ':') this.expected = 'value';
    else if (expected === 'comma' && mark === ',' && level) this.expected = inArray ? 'value' : 'key';
    else throw new SyntaxError(`Unexpected ${mark}`);
    return true;
  }

  private isAtStartOf({ container, size }: Level): boolean {
    return size === 0 && this.expected === (Array.isArray(container) ? 'value' : 'key');
  }

  private beginValue(mark: string): boolean {
    if (mark === '[' || mark === '{') {
      if (this.levels.length >= defaultLimits.jsonDepth) throw new RangeError('Too deep');
      this.levels.push({ container: mark === '[' ? [] : {}, key: '', size: 0 });
      this.expected = mark === '[' ? 'value' : 'key';
    } else this.expected = mark === '"' ? 'string' : 'word';
    return this.expected !== 'word';
  }

  private readString(text: string, start: number): number {
    let end = start;
    let isPlain = true;
    for (; end < text.length && text.charCodeAt(end) !== quote; end++) {
      const code = text.charCodeAt(end);
      isPlain &&= code >= 0x20 && code !== backslash;
      if (code === backslash) end++;
    }
    const closes = end < text.length;
    const raw = text.slice(start, end);
    const usable = isPlain || closes ? raw.length : beforeHalfEscape(raw);
    const characters = this.halfPair + (isPlain ? raw : JSON.parse(`"${raw.slice(0, usable)}"`));
    const shown = closes ? characters.length : beforeHalfPair(characters);
    this.halfEscape = raw.slice(usable);
    this.halfPair = characters.slice(shown);
    this.string.add(characters.slice(0, shown));
    if (closes) this.endString();
    return end + 1;
  }

  private endString(): void {
    const string = this.string.toString();
    const level = this.levels[this.levels.length - 1];
    this.string = new TextBuffer();
    if (this.expected === 'string' || !level) return this.finish(string);
    level.key = string;
    this.expected = 'colon';
  }

  private readWord(text: string, start: number): number {
    let end = start;
    while (end < text.length && !',]} \n\r\t'.includes(text.charAt(end))) end++;
    const word = this.word + text.slice(start, end);
    if (word.length > longestWord) throw new RangeError('Too long');
    if (end < text.length) this.finish(JSON.parse(word));
    this.word = end < text.length ? '' : word;
    return end;
  }

  private finish(value: Json): void {
    const level = this.levels[this.levels.length - 1];
    this.expected = 'comma';
    if (!level) this.whole = value;
    else if (Array.isArray(level.container)) level.container.push(value);
    else setField(level.container, level.key, value);
    if (level) level.size++;
  }
}
