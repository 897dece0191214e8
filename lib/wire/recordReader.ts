import { parseJson } from '../json.js';
import { LimitError, type Limits } from '../limits.js';
import { checkDepth, JsonScanner } from '../text/jsonScanner.js';
import { type Control, ControlRecord } from './control.js';
import type { Framer, RecordSink } from './framer.js';
import { lineFramer } from './lineFramer.js';
import { countLines } from './lines.js';
import { isHalfField, SseFramer } from './sseFramer.js';
import { valueFramer } from './valueFramer.js';

/** A piece of a stream's text, split anywhere. */
export type Chunk = string | Uint8Array;

export function isChunk(value: unknown): value is Chunk {
  return typeof value === 'string' || (ArrayBuffer.isView(value) && 'length' in value);
}

const doneMarker = '[DONE]';
const sseStart = /^(?:data|event|id|retry)?:/;
const valueStart = /^(?:\[|\{[ \t\r]*\n)/;
const undecidedStart = /^(?:[a-z]{0,5}|\{[ \t\r]{0,80})$/;

/** Turns chunks into records: parsed JSON, or a {@link ControlRecord}. It works out the framing, and knows no dialect. */
export class RecordReader {
  /** The line, from 1, of the latest record. */
  line = 1;
  private readonly limits: Limits;
  private readonly emit: (record: unknown, line: number) => void;
  private readonly decoder = new TextDecoder();
  private framer: Framer | undefined;
  /** The first characters, until they show the framing. */
  private head = '';
  /** The line of a record that stops half-way. That is truncation if it is the last, and a fault if it is not. */
  private halfRecord: number | undefined;
  /** The records of the chunk being read, and the line of each. */
  private readonly records: unknown[] = [];
  private readonly lines: number[] = [];
  private found = 0;

  private readonly sink: RecordSink = {
    record: (text, line) => this.parse(text.trim(), line),
    unframed: (text, line) => this.control({ kind: 'unframed', text }, line),
    cut: (line) => {
      this.halfRecord ??= line;
    },
  };

  constructor(limits: Limits, emit: (record: unknown, line: number) => void) {
    this.limits = limits;
    this.emit = emit;
  }

  push(chunk: Chunk): void {
    try {
      this.feed(typeof chunk === 'string' ? chunk : this.decoder.decode(chunk, { stream: true }));
    } finally {
      this.handOn();
    }
  }

  complete(): void {
    try {
      this.feed(this.decoder.decode());
      if (!this.framer && isHalfField(this.head)) this.sink.cut(this.line);
      else (this.framer ?? this.begin()).end();
      const line = this.halfRecord;
      this.halfRecord = undefined;
      if (line !== undefined) this.control({ kind: 'cut' }, line);
    } finally {
      this.handOn();
    }
  }

  /** A chunk is parsed whole before any of it goes on. Taking turns record by record is a third slower. */
  private handOn(): void {
    const { found, records, lines } = this;
    this.found = 0;
    for (let position = 0; position < found; position++) {
      const record = records[position];
      records[position] = undefined;
      this.emit(record, lines[position] ?? this.line);
    }
  }

  private keep(record: unknown): void {
    this.records[this.found] = record;
    this.lines[this.found++] = this.line;
  }

  private feed(text: string): void {
    if (this.framer) return this.framer.feed(text);
    const start = this.head + text;
    this.head = start.trimStart();
    this.line += countLines(start.slice(0, start.length - this.head.length));
    if (!undecidedStart.test(this.head)) this.begin();
  }

  private begin(): Framer {
    const { head, sink, limits, line } = this;
    this.head = '';
    if (sseStart.test(head)) this.framer = new SseFramer(sink, limits, line);
    else if (valueStart.test(head)) this.framer = valueFramer(sink, limits, line);
    else this.framer = lineFramer(sink, limits, line);
    this.framer.feed(head);
    return this.framer;
  }

  private parse(text: string, line: number): void {
    if (text === '') return;
    this.reach(line);
    this.holdToLimits(text);
    const record = parseJson(text);
    if (record !== undefined) this.keep(record);
    else if (text === doneMarker) this.control({ kind: 'done' }, line);
    else if (this.stopsHalfWay(text)) this.halfRecord = line;
    else this.control({ kind: 'malformed', line }, line);
  }

  private holdToLimits(text: string): void {
    const { limits } = this;
    // A UTF-16 unit is one to three bytes, so most records need no counting.
    const mayBeTooLong = text.length * 3 > limits.recordBytes;
    if (
      text.length > limits.recordBytes ||
      (mayBeTooLong && new TextEncoder().encode(text).length > limits.recordBytes)
    ) {
      throw new LimitError('recordBytes', limits);
    }
    checkDepth(text, limits);
  }

  private stopsHalfWay(text: string): boolean {
    return doneMarker.startsWith(text) || (text.startsWith('{') && new JsonScanner(this.limits).scan(text, 0) < 0);
  }

  private control(control: Control, line: number): void {
    this.reach(line);
    this.keep(new ControlRecord(control));
  }

  /** Moves on to a record, which shows that an unfinished one before it was not the last. */
  private reach(line: number): void {
    const earlier = this.halfRecord;
    this.halfRecord = undefined;
    if (earlier !== undefined) this.control({ kind: 'malformed', line: earlier }, earlier);
    this.line = line;
  }
}

/** Large enough to make the cost of a call negligible, and small enough to keep what is buffered small. */
export const sliceLength = 32 * 1024;

/** A chunk of any size, in pieces that can be handled one at a time. */
export function slices(chunk: Chunk): Chunk[] {
  if (chunk.length <= sliceLength) return [chunk];
  return Array.from({ length: Math.ceil(chunk.length / sliceLength) }, (_, index) => {
    const [start, end] = [index * sliceLength, (index + 1) * sliceLength];
    return typeof chunk === 'string' ? chunk.slice(start, end) : chunk.subarray(start, end);
  });
}
