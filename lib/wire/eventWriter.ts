import type { Dialect } from '../codec/dialect.js';
import { sliceLength } from './recordReader.js';

/**
 * Frames events as text, a batch at a time. They are serialised only when asked for: pi's snapshots share their
 * strings as objects, and would not as text.
 */
export class EventWriter {
  private readonly framing: Dialect['framing'];
  private waiting: unknown[] = [];
  private next = 0;

  constructor(framing: Dialect['framing']) {
    this.framing = framing;
  }

  readonly push = (event: unknown): void => {
    this.waiting.push(event);
  };

  /** The next batch of whole records; empty when none is waiting. */
  take(): string {
    let text = '';
    for (; this.next < this.waiting.length && text.length < sliceLength; this.next++) {
      const json = JSON.stringify(this.waiting[this.next]);
      this.waiting[this.next] = undefined;
      text += this.framing === 'sse' ? `data: ${json}\n\n` : `${json}\n`;
    }
    if (this.next === this.waiting.length) [this.waiting, this.next] = [[], 0];
    return text;
  }
}
