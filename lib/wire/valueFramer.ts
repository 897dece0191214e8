import type { Limits } from '../limits.js';
import { JsonScanner } from '../text/jsonScanner.js';
import type { Framer, RecordSink } from './framer.js';
import { countLines } from './lines.js';
import { Pending } from './pending.js';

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
