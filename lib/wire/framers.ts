import { createParser } from 'eventsource-parser';
import { LimitError, type Limits } from '../limits.js';
import { JsonScanner } from './jsonScanner.js';

/** What a framer finds. */
export interface RecordSink {
  record(text: string, line: number): void;
  unframed(text: string, line: number): void;
  /** The input ended inside its framing, with no record to show for it. */
  cut(line: number): void;
}

/** Finds the records in a text that arrives in pieces. */
export interface Framer {
  feed(text: string): void;
  end(): void;
}

/** The start of a record whose end has not come. Each character is at least one byte, which bounds it early. */
class Pending {
  private text = '';
  private readonly limits: Limits;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  add(piece: string): void {
    // One more, for the carriage return that may come before the record's line feed.
    if (this.text.length + piece.length > this.limits.recordBytes + 1) throw new LimitError('recordBytes', this.limits);
    this.text += piece;
  }

  take(rest = ''): string {
    const whole = this.text + rest;
    this.text = '';
    return whole;
  }
}

/** JSON Lines. Only a line feed ends a record: U+2028 appears unescaped inside strings. */
export function lineFramer(sink: RecordSink, limits: Limits, firstLine: number): Framer {
  const pending = new Pending(limits);
  let line = firstLine;
  return {
    feed(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        sink.record(pending.take(text.slice(start, end)), line++);
        start = end + 1;
      }
      pending.add(text.slice(start));
    },
    end: () => sink.record(pending.take(), line),
  };
}

/** A JSON array of events, or pretty-printed events one after another. */
export function valueFramer(sink: RecordSink, limits: Limits, firstLine: number): Framer {
  const pending = new Pending(limits);
  const scanner = new JsonScanner(limits);
  const notSpace = /[^\s,]/g;
  const endOfScalar = /[\n,\]]/g;
  let line = firstLine;
  let inArray = false;
  let reading: 'object' | 'scalar' | undefined;

  const find = (pattern: RegExp, text: string, from: number) => {
    pattern.lastIndex = from;
    return pattern.exec(text)?.index ?? -1;
  };

  /** Skips to the start of the next record, and returns its position or the text's length. */
  function seek(text: string, from: number): number {
    const found = find(notSpace, text, from);
    const next = found < 0 ? text.length : found;
    line += countLines(text.slice(from, next));
    const character = text[next];
    if (character === ']' || (character === '[' && !inArray)) {
      inArray = character === '[';
      return next + 1;
    }
    if (character) reading = character === '{' || character === '[' ? 'object' : 'scalar';
    return next;
  }

  function read(text: string, from: number): number {
    const end = reading === 'object' ? scanner.scan(text, from) : find(endOfScalar, text, from);
    if (end < 0) {
      pending.add(text.slice(from));
      return text.length;
    }
    const record = pending.take(text.slice(from, end));
    reading = undefined;
    sink.record(record, line);
    line += countLines(record);
    return end;
  }

  return {
    feed(text) {
      for (let position = 0; position < text.length; ) position = (reading ? read : seek)(text, position);
    },
    end() {
      if (reading) sink.record(pending.take(), line);
      else if (inArray) sink.cut(line);
    },
  };
}

/** Server-sent events. The parser is fed a line at a time, so that each record knows its line. */
export function sseFramer(sink: RecordSink, limits: Limits, firstLine: number): Framer {
  const unframed = new Pending(limits);
  let line = firstLine;
  let ended = false;
  /** Characters fed since the last event, and since the last line feed. */
  let eventLength = 0;
  let lineLength = 0;

  const parser = createParser({
    onEvent({ data, event }) {
      const outside = unframed.take().trim();
      const halfField = ended && isHalfField(outside);
      const at = lineLength > 2 ? line : line - 1;
      if (outside !== '' && !halfField) sink.unframed(outside, at);
      eventLength = 0;
      if (!ended || data.trim() !== '') sink.record(data, at);
      else if (halfField || data !== '' || event !== undefined) sink.cut(line);
    },
    onError(error) {
      if (error.type === 'unknown-field') unframed.add(`${error.line}\n`);
    },
  });

  return {
    feed(text) {
      for (let start = 0; start < text.length; ) {
        const lineEnd = text.indexOf('\n', start) + 1;
        // The parser is much faster on a line that comes with the blank one after it.
        const blanks = lineEnd > 0 && text.charCodeAt(lineEnd) === 0x0a ? 1 : 0;
        const end = lineEnd + blanks;
        const piece = end > 0 ? text.slice(start, end) : text.slice(start);
        start += piece.length;
        lineLength += piece.length;
        eventLength += piece.length;
        parser.feed(piece);
        if (eventLength > limits.recordBytes + sseFieldAllowance) throw new LimitError('recordBytes', limits);
        if (end === 0) return;
        if (blanks > 0 || lineLength <= 2) eventLength = 0;
        lineLength = 0;
        line += 1 + blanks;
      }
    },
    end() {
      ended = true;
      // The standard discards an event that no blank line closes. An empty field added to it shows what was there.
      parser.feed(`${lineLength > 0 ? '\n' : ''}data:\n\n`);
    },
  };
}

/** Whether a text stops inside the name of the field that starts an event. */
export function isHalfField(text: string): boolean {
  return text !== '' && ('data'.startsWith(text) || 'event'.startsWith(text));
}

/** Room for an event's field names and ids. Its record's own size is checked once it is whole. */
const sseFieldAllowance = 4096;

export function countLines(text: string): number {
  let count = 0;
  for (let found = text.indexOf('\n'); found >= 0; found = text.indexOf('\n', found + 1)) count++;
  return count;
}
