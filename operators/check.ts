import type { MonoTypeOperatorFunction } from 'rxjs';
import { Checking, type Violation } from '../lib/codec/checking.js';
import type { Dialect } from '../lib/codec/dialect.js';
import type { Limits } from '../lib/limits.js';
import { stateful } from './support/stateful.js';

interface CheckOptions {
  /** Receives each violation, and the stream goes on. Without it, the first one fails the stream. */
  readonly onViolation?: (violation: Violation) => void;
  readonly limits?: Partial<Limits>;
}

/** A stream broke a rule of its dialect. */
export class ViolationError extends Error {
  override readonly name = 'ViolationError';
  readonly code = 'violation';
  readonly dialect: string;
  readonly violation: Violation;

  constructor(dialect: string, violation: Violation) {
    const { index, event, kind, rule } = violation;
    super(`${dialect} event ${index}${event === undefined ? '' : ` ("${event}")`} breaks the ${kind}: ${rule}.`);
    this.dialect = dialect;
    this.violation = violation;
  }
}

/**
 * Passes a dialect's own events on unchanged, and holds them to its schema and its order rules, which `decode` would
 * repair. The first event that breaks one is withheld, and the stream fails with a {@link ViolationError}.
 *
 * @example
 * events.pipe(check(pi));
 * // in:  -agent_start-turn_start-turn_start-|
 * // out: -agent_start-turn_start-#
 */
export function check<Event>(dialect: Dialect, options: CheckOptions = {}): MonoTypeOperatorFunction<Event> {
  const refuse = (violation: Violation) => {
    throw new ViolationError(dialect.id, violation);
  };
  return stateful((emit) => {
    const checking = new Checking(dialect, options, options.onViolation ?? refuse);
    return {
      push(record) {
        checking.push(record);
        emit(record);
      },
      complete: () => checking.complete(),
    };
  });
}
