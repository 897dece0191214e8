import type { Limits } from '../limits.js';
import { Pending } from './pending.js';

/** Takes a line as a range of `text`, without its line feed. Most lines of SSE need never be cut out. */
type LineReader = (text: string, start: number, end: number) => void;

/** Finds the lines of a text that arrives in pieces. */
export class Lines {
  /** Of the line being read. */
  number: number;
  private readonly read: LineReader;
  private readonly unfinished: Pending;

  constructor(read: LineReader, limits: Limits, firstLine: number) {
    this.read = read;
    this.unfinished = new Pending(limits);
    this.number = firstLine;
  }

  feed(text: string): void {
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      if (this.unfinished.isEmpty) this.read(text, start, end);
      else {
        const whole = this.unfinished.take(text.slice(start, end));
        this.read(whole, 0, whole.length);
      }
      this.number++;
      start = end + 1;
    }
    if (start < text.length) this.unfinished.add(text.slice(start));
  }

  /** What has come since the last line feed. */
  takeUnfinished(): string {
    return this.unfinished.take();
  }
}

export function countLines(text: string): number {
  let count = 0;
  for (let found = text.indexOf('\n'); found >= 0; found = text.indexOf('\n', found + 1)) count++;
  return count;
}
