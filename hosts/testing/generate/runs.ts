import fc, { type Arbitrary } from 'fast-check';
import type { WritableDialect } from '../../../lib/codec/dialect.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { encoded } from '../conformance/trips.js';
import { closed, interleave, runEvents } from './planEvents.js';
import { conversationPlan, runPlan } from './plans.js';

function inDialect(runs: Arbitrary<RunEvent[]>, dialect: WritableDialect | undefined): Arbitrary<unknown[]> {
  return dialect ? runs.map((events) => encoded(dialect, events).events) : runs;
}

/**
 * The events of one valid run, as run events or in a dialect: overlapping parts, awkward text, calls of every kind,
 * approvals, sub-agents to two levels, late usage and all four outcomes.
 */
export function arbitraryRun(): Arbitrary<RunEvent[]>;
export function arbitraryRun<Event, Options>(dialect: WritableDialect<Event, Options>): Arbitrary<Event[]>;
export function arbitraryRun(dialect?: WritableDialect): Arbitrary<unknown[]> {
  const run = runPlan().map((plan) => closed(runEvents(plan, 'r0')));
  return inDialect(run, dialect);
}

/** The events of up to three such runs: those of one agent in turn, or of several at once. */
export function arbitraryConversation(): Arbitrary<RunEvent[]>;
export function arbitraryConversation<Event, Options>(dialect: WritableDialect<Event, Options>): Arbitrary<Event[]>;
export function arbitraryConversation(dialect?: WritableDialect): Arbitrary<unknown[]> {
  const conversation = conversationPlan().map(({ runs, shuffle }) => {
    const each = runs.map((plan, index) =>
      runEvents(plan, `r${index}`, { session: 'session-1', agent: shuffle && `agent-${index}` }),
    );
    return closed(interleave(each, shuffle));
  });
  return inDialect(conversation, dialect);
}

/** A function that gives a copy of any stream with a few of its events dropped, repeated or swapped. */
export function arbitraryDamage(): Arbitrary<<Event>(events: readonly Event[]) => Event[]> {
  const edit = fc.tuple(fc.constantFrom('drop', 'repeat', 'swap'), fc.nat(), fc.nat(6));
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) => {
    const damage = <Event>(events: readonly Event[]) => {
      const damaged = [...events];
      for (const [kind, where, distance] of edits) {
        if (damaged.length < 2) break;
        const [at, other] = [where % damaged.length, (where + distance) % damaged.length];
        const event = damaged.slice(at, at + 1);
        if (kind === 'drop') damaged.splice(at, 1);
        else if (kind === 'repeat') damaged.splice(other, 0, ...event);
        else damaged.splice(at, 1, ...damaged.splice(other, 1, ...event));
      }
      return damaged;
    };
    // A counterexample then shows the edits, and not this function's source.
    return Object.assign(damage, { [fc.toStringMethod]: () => `damage(${JSON.stringify(edits)})` });
  });
}
