import { Checking, type Violation } from '../../../lib/codec/checking.js';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { AssertionFailure, assertNone } from '../failure.js';
import { grammarFaults } from './wellFormed.js';

/** Each place where a stream breaks its dialect's rules. Those about endings apply only to one that has `ended`. */
export function inspect(dialect: Dialect, events: readonly unknown[], ended = true) {
  const violations: Violation[] = [];
  const checking = new Checking(dialect, {}, (violation) => violations.push(violation));
  for (const event of events) checking.push(event);
  if (ended) checking.complete();
  return { violations, known: checking.known };
}

export function assertValidSoFar(events: readonly unknown[], dialect: Dialect | undefined, ended: boolean): void {
  if (!dialect) return assertNone('The run events are not well-formed', grammarFaults(events, ended));
  const { violations, known } = inspect(dialect, events, ended);
  const describe = ({ index, event, rule }: Violation) => `event ${index}${event ? ` (${event})` : ''}: ${rule}`;
  assertNone(`The stream is not valid ${dialect.id}`, violations.map(describe));
  // An unknown event breaks no rule, so a stream in another dialect altogether would pass.
  if (ended && known === 0 && events.length > 0) throw new AssertionFailure(`The stream has no ${dialect.id} event.`);
}

/** Fails unless a whole stream obeys the schema and order of its dialect or, without one, of run events. */
export function assertValid(events: readonly unknown[], dialect?: Dialect): void {
  if (!Array.isArray(events)) throw new TypeError('assertValid takes an array. For a live source, use assertRun.');
  assertValidSoFar(events, dialect, true);
}
