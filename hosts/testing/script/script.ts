import type { WritableDialect } from '../../../lib/codec/dialect.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { Move } from './moves.js';
import { countingIds, Performance } from './performance.js';

/**
 * Writes the events of a whole, valid run from its moves: as run events, or in the dialect that is given first.
 * Ids are `run-1`, `part-1`, `call-1`…, the clock reads 0, and a run that no move ends is completed.
 *
 * @example
 * script(pi, user('Weather?'), call('forecast', { city: 'Oslo' }), result('Rain'), say('Take ', 'a coat.'));
 */
export function script(...moves: Move[]): RunEvent[];
export function script<Event, Options>(dialect: WritableDialect<Event, Options>, ...moves: Move[]): Event[];
export function script(first?: Move | WritableDialect, ...rest: Move[]): unknown[] {
  const dialect = first instanceof Move || !first?.schema ? undefined : first;
  const events: unknown[] = [];
  const performance = new Performance({
    dialect,
    ids: countingIds(),
    now: () => 0,
    emit: (event) => events.push(event),
  });
  // Whatever is not a dialect is taken for a move, and `play` refuses it if it is none.
  for (const move of dialect || first === undefined ? rest : [first as Move, ...rest]) performance.play(move);
  performance.complete();
  return events;
}
