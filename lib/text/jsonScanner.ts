import { LimitError, type Limits } from '../limits.js';

const [quote, backslash] = [0x22, 0x5c];
const [openBracket, closeBracket, openBrace, closeBrace] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Follows the nesting of JSON text, in pieces, without parsing it. */
export class JsonScanner {
  depth = 0;
  private inString = false;
  private escaped = false;
  private readonly limits: Limits;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** Scans from `from` to the end of the array or object being read. Returns the position after it, or -1. */
  scan(text: string, from: number): number {
    for (let position = from; position < text.length; position++) {
      if (this.inString) position = this.skipString(text, position);
      else if (this.closes(text.charCodeAt(position))) return position + 1;
    }
    return -1;
  }

  private closes(code: number): boolean {
    if (code === quote) this.inString = true;
    else if (code === closeBracket || code === closeBrace) return --this.depth <= 0;
    else if ((code === openBracket || code === openBrace) && ++this.depth > this.limits.jsonDepth) {
      throw new LimitError('jsonDepth', this.limits);
    }
    return false;
  }

  /** Returns the position of the string's closing quote, or the text's last. */
  private skipString(text: string, from: number): number {
    const start = this.escaped ? from + 1 : from;
    const isEscaped = (position: number) => {
      let first = position;
      while (first > start && text.charCodeAt(first - 1) === backslash) first--;
      return (position - first) % 2 === 1;
    };
    let end = text.indexOf('"', start);
    while (end >= 0 && isEscaped(end)) end = text.indexOf('"', end + 1);
    this.inString = end < 0;
    this.escaped = end < 0 && isEscaped(text.length);
    return end < 0 ? text.length - 1 : end;
  }
}

/** Throws for JSON text that is nested past the limit. A short one cannot be. */
export function checkDepth(text: string, limits: Limits): void {
  if (text.length > limits.jsonDepth * 2) new JsonScanner(limits).scan(text, 0);
}
