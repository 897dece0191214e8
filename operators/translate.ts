import type { OperatorFunction } from 'rxjs';
import type { Dialect, WritableDialect } from '../lib/codec/dialect.js';
import { type TranslateOptions, Translation } from '../lib/codec/stage.js';
import { stateful } from './support/stateful.js';

/**
 * Turns one dialect's events into another's: `decode(from)` and then `encode(to)`, with the options of both.
 *
 * @example
 * events.pipe(translate(inbrowserModel, inbrowserSession));
 * // in:  -text----------------text-usage----------------------|
 * // out: -(turn_started text)-text-(turn_completed completed)-|
 */
export function translate<Event, Options>(
  from: Dialect,
  to: WritableDialect<Event, Options>,
  options?: TranslateOptions<NoInfer<Options>>,
): OperatorFunction<unknown, Event>;
export function translate(
  from: Dialect,
  to: WritableDialect,
  options: TranslateOptions = {},
): OperatorFunction<unknown, unknown> {
  return stateful((emit) => new Translation(from, to, options, emit));
}
