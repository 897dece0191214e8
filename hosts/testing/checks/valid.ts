import { Checking, type Violation } from '../../../lib/codec/checking.js';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { assertNone } from '../failure.js';
import { grammarFaults } from './wellFormed.js';

/** Each place where a stream breaks its dialect's rules. Those about endings apply only to one that has `ended`. */
export function violations(dialect: Dialect, events: readonly unknown[], ended = true): Violation[] {
  const found: Violation[] = [];
  const checking = new Checking(dialect, {}, (violation) => found.push(violation));
  for (const event of events) checking.push(event);
  if (ended) checking.complete();
  // Unknown events break no rule, so a stream of another dialect altogether would pass.
  if (checking.known === 0 && events.length > 0 && found.length === 0) {
    found.push({
      index: 0,
      event: undefined,
      kind: 'schema',
      rule: `no event of the stream is one of ${dialect.id}'s`,
    });
  }
  return found;
}

export function assertValidSoFar(events: readonly unknown[], dialect: Dialect | undefined, ended: boolean): void {
  if (!dialect) return assertNone('The run events are not well-formed', grammarFaults(events, ended));
  const describe = ({ index, event, rule }: Violation) => `event ${index}${event ? ` (${event})` : ''}: ${rule}`;
  assertNone(`The stream is not valid ${dialect.id}`, violations(dialect, events, ended).map(describe));
}

/** Fails unless a whole stream obeys the schema and order of its dialect or, without one, of run events. */
export function assertValid(events: readonly unknown[], dialect?: Dialect): void {
  assertValidSoFar(events, dialect, true);
}
