import type { Limits } from '../limits.js';
import type { Framer, RecordSink } from './framer.js';
import { Lines } from './lines.js';
import { Pending } from './pending.js';

/** A comment, or a field that says nothing of the event's content. */
const ignoredLine = /^(?::|(?:event|id|retry)(?::|$))/;

/**
 * Server-sent events, by the WHATWG rules. Each record knows its line, and three things that a browser discards are
 * kept: text outside any event, a last event with no blank line after it, and the fact that one was cut off.
 */
export class SseFramer implements Framer {
  private readonly sink: RecordSink;
  private readonly lines: Lines;
  private readonly data: Pending;
  private readonly unframed: Pending;
  /** The line on which each of those began, while it has text. */
  private dataLine: number | undefined;
  private unframedLine: number | undefined;
  /** The line of the open event's name. */
  private nameLine: number | undefined;
  private afterReturn = false;

  constructor(sink: RecordSink, limits: Limits, firstLine: number) {
    this.sink = sink;
    this.lines = new Lines((text, start, end) => this.read(text, start, end), limits, firstLine);
    this.data = new Pending(limits);
    this.unframed = new Pending(limits);
  }

  feed(text: string): void {
    if (text === '') return;
    const rest = this.afterReturn && text.startsWith('\n') ? text.slice(1) : text;
    const hasReturn = text.includes('\r');
    this.afterReturn = hasReturn && text.endsWith('\r');
    this.lines.feed(hasReturn ? rest.replace(/\r\n?/g, '\n') : rest);
  }

  end(): void {
    const last = this.lines.takeUnfinished();
    if (isHalfField(last)) this.nameLine = this.lines.number;
    else if (last !== '') this.read(last, 0, last.length);
    this.passUnframed();
    const begun = this.dataLine ?? this.nameLine;
    if (begun === undefined) return;
    const data = this.data.take();
    if (data.trim() === '') this.sink.cut(begun);
    else this.sink.record(data, begun);
  }

  private read(text: string, start: number, end: number): void {
    if (start === end) this.endEvent();
    else if (text.startsWith('data:', start)) this.addData(text.slice(start + (text[start + 5] === ' ' ? 6 : 5), end));
    else if (text.startsWith('event:', start)) this.nameLine = this.lines.number;
    else this.readOther(text.slice(start, end));
  }

  private addData(value: string): void {
    this.data.add(this.dataLine === undefined ? value : `\n${value}`);
    this.dataLine ??= this.lines.number;
  }

  private readOther(line: string): void {
    if (line === 'data') return this.addData('');
    if (ignoredLine.test(line)) return;
    this.unframed.add(`${line}\n`);
    this.unframedLine ??= this.lines.number;
  }

  private endEvent(): void {
    const line = this.dataLine;
    this.dataLine = undefined;
    this.nameLine = undefined;
    if (line === undefined) return;
    this.passUnframed();
    this.sink.record(this.data.take(), line);
  }

  /** It may hold blank lines, so only an event or the end of the input shows that it is whole. */
  private passUnframed(): void {
    const line = this.unframedLine;
    if (line === undefined) return;
    this.unframedLine = undefined;
    const text = this.unframed.take().trim();
    if (text !== '') this.sink.unframed(text, line);
  }
}

/** Whether a text stops inside the name of the field that starts an event. */
export function isHalfField(text: string): boolean {
  return text !== '' && ('data'.startsWith(text) || 'event'.startsWith(text));
}
