import type { OperatorFunction } from 'rxjs';
import { type DecodeOptions, Decoding } from '../lib/codec/decode/decoding.js';
import type { Dialect } from '../lib/codec/dialect.js';
import type { RunEvent } from '../lib/events/schema.js';
import { stateful } from './support/stateful.js';

/**
 * Reads a dialect's events, or the records of `readEvents`, as well-formed run events. Each record is validated.
 *
 * A source that completes in the middle of a run ends it as `truncated`. When the source fails, or a known event
 * is malformed, open runs end as `error` and the Observable then errors.
 *
 * @example
 * events.pipe(decode(inbrowserModel));
 * // in:  -text------------------------------------text--|
 * // out: -(run.start step.start text.start delta)-delta-(text.end response.end step.end run.end:truncated |)
 */
export function decode(dialect: Dialect, options: DecodeOptions = {}): OperatorFunction<unknown, RunEvent> {
  return stateful((emit) => new Decoding(dialect, options, emit));
}
