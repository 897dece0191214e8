import type { Dialect } from '../codec/dialect.js';
import { sliceLength } from './recordReader.js';

/**
 * Frames events as text, a batch at a time. They are serialised only when asked for: pi's snapshots share their
 * strings as objects, and would not as text.
 */
export class EventWriter {
  private readonly framing: Dialect['framing'];
  private readonly events: unknown[] = [];
  private next = 0;
  private trailer = '';

  constructor(framing: Dialect['framing'] = 'jsonl') {
    this.framing = framing;
  }

  readonly push = (event: unknown): void => {
    this.events.push(event);
  };

  /** Whether every event has been taken. */
  get isEmpty(): boolean {
    return this.next === this.events.length;
  }

  /** Says that no more events will come. */
  end(): void {
    if (this.framing === 'sse-done') this.trailer = 'data: [DONE]\n\n';
  }

  /** The next batch of whole records; empty when none is waiting. */
  take(): string {
    let text = '';
    for (; this.next < this.events.length && text.length < sliceLength; this.next++) {
      const json = JSON.stringify(this.events[this.next]);
      this.events[this.next] = undefined;
      text += this.framing === 'jsonl' ? `${json}\n` : `data: ${json}\n\n`;
    }
    if (this.next < this.events.length) return text;
    text += this.trailer;
    this.events.length = 0;
    this.next = 0;
    this.trailer = '';
    return text;
  }
}
