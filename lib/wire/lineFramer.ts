import type { Limits } from '../limits.js';
import type { Framer, RecordSink } from './framer.js';
import { Lines } from './lines.js';

/** JSON Lines. Only a line feed ends a record: U+2028 appears unescaped inside strings. */
export function lineFramer(sink: RecordSink, limits: Limits, firstLine: number): Framer {
  const lines = new Lines((text, start, end) => sink.record(text.slice(start, end), lines.number), limits, firstLine);
  return { feed: (text) => lines.feed(text), end: () => sink.record(lines.takeUnfinished(), lines.number) };
}
