import type { OperatorFunction } from 'rxjs';
import type { WritableDialect } from '../lib/codec/dialect.js';
import { type EncodeOptions, Encoding } from '../lib/codec/encode/encoding.js';
import type { RunEvent } from '../lib/events/schema.js';
import { stateful } from './support/stateful.js';

/**
 * Writes run events in a dialect. The output obeys that dialect's schema and order even when the input was filtered
 * or cut short: a run that is left open ends as a failure. What the dialect cannot express goes to `onDiagnostic`.
 *
 * @example
 * events.pipe(encode(inbrowserSession));
 * // in:  -run.start----(step.start text.start delta)-|
 * // out: -turn_started-text--------------------------(error |)
 */
export function encode<Event, Options>(
  dialect: WritableDialect<Event, Options>,
  options?: EncodeOptions & NoInfer<Options>,
): OperatorFunction<RunEvent, Event>;
export function encode(dialect: WritableDialect, options: EncodeOptions = {}): OperatorFunction<RunEvent, unknown> {
  return stateful((emit) => new Encoding(dialect, options, emit));
}
