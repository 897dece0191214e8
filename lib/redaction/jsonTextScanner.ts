import { parseJson } from '../json.js';
import { beforeHalfEscape } from '../text/boundaries.js';
import { Scanner } from './scanner.js';
import type { Finder } from './secrets.js';

const token = /"|\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** Outside a string, this stands for a secret until the number that it is in is whole. */
const mark = '""';
const bareWord = /[\w.+"-]+/g;
const bareUnit = /[\w.+"-]/;

/**
 * Replaces the secrets in JSON text that comes in pieces. Each string is searched as it reads, however it is escaped,
 * and what is kept stays as it was written.
 */
export class JsonTextScanner {
  private replacedBefore = 0;
  private inString = false;
  private halfEscape = '';
  /** The escapes of the string being read that are not written yet, each with its position in what that reads as. */
  private escapes: [position: number, written: string][] = [];
  private position = 0;
  private halfWord = '';
  private scanner: Scanner;
  private readonly finders: readonly Finder[];
  private readonly replacement: string;
  private readonly escaped: string;

  constructor(finders: readonly Finder[], replacement: string) {
    this.finders = finders;
    this.replacement = replacement;
    this.escaped = JSON.stringify(replacement).slice(1, -1);
    this.scanner = this.nextScanner();
  }

  get replaced(): number {
    return this.replacedBefore + this.scanner.replaced;
  }

  push(piece: string): string {
    const joined = this.halfEscape + piece;
    const text = joined.slice(0, beforeHalfEscape(joined));
    this.halfEscape = joined.slice(text.length);
    let output = '';
    let reading = '';
    let from = 0;
    for (const { 0: found, index } of text.matchAll(token)) {
      reading += text.slice(from, index);
      from = index + found.length;
      if (found === '"') {
        output += this.quoteNumbers(this.scanner.flush(reading), true) + found;
        reading = '';
        this.crossQuote();
      } else {
        this.escapes.push([this.position + reading.length, found]);
        reading += parseJson(`"${found}"`);
      }
    }
    reading += text.slice(from);
    this.position += reading.length;
    return output + this.quoteNumbers(this.scanner.push(reading), false);
  }

  flush(): string {
    const rest = this.halfEscape;
    this.halfEscape = '';
    return this.quoteNumbers(this.scanner.flush(rest), true);
  }

  whole(text: string): string {
    return this.push(text) + this.flush();
  }

  private crossQuote(): void {
    this.replacedBefore += this.scanner.replaced;
    this.inString = !this.inString;
    this.escapes = [];
    this.position = 0;
    this.scanner = this.nextScanner();
  }

  /** A number with a secret in it becomes a string, all of it, so its first digits wait for its last. */
  private quoteNumbers(scanned: string, ends: boolean): string {
    if (this.inString) return scanned;
    let end = scanned.length;
    while (!ends && bareUnit.test(scanned.charAt(end - 1))) end--;
    if (end === 0 && !ends) {
      this.halfWord += scanned;
      return '';
    }
    const text = this.halfWord + scanned.slice(0, end);
    this.halfWord = scanned.slice(end);
    return text.replace(bareWord, (word) => {
      const shown = word
        .split(mark)
        .map((kept) => this.alone(kept))
        .join(this.replacement);
      return shown === word ? word : JSON.stringify(shown);
    });
  }

  /** A number is also a text of its own, where `^` and `$` hold. */
  private alone(word: string): string {
    if (!/^[-.]?\d/.test(word)) return word;
    const scanner = new Scanner(this.finders, this.replacement);
    const shown = scanner.flush(word);
    this.replacedBefore += scanner.replaced;
    return shown;
  }

  private nextScanner(): Scanner {
    return new Scanner(this.finders, this.inString ? this.escaped : mark, this.reescape);
  }

  private readonly reescape = (kept: string, start: number): string => {
    let output = '';
    let from = 0;
    const later = this.escapes.findIndex(([position]) => position >= start + kept.length);
    for (const [position, written] of this.escapes.splice(0, later < 0 ? Infinity : later)) {
      if (position < start) continue;
      output += kept.slice(from, position - start) + written;
      from = position - start + 1;
    }
    return output + kept.slice(from);
  };
}
