import type { OperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import type { PartKind } from '../lib/events/state.js';
import { stateful } from './support/stateful.js';

/**
 * Emits what the top-level agent says, piece by piece, or with `'reasoning'` what it thinks. Sub-agents are left out,
 * as their words would land in the middle of its own: put `selectSubagents()` first to read theirs.
 *
 * @example
 * events.pipe(textDeltas());
 * // in:  -text.start-Hel---lo---text.end-|
 * // out: ------------'Hel'-'lo'----------|
 */
export function textDeltas(kind: PartKind = 'text'): OperatorFunction<RunEvent, string> {
  const wanted = kind === 'text' ? 'text.delta' : 'reasoning.delta';
  return stateful(
    (emit) =>
      new Follower((run) => (event) => {
        if (event.type === wanted && !run?.start.parent) emit(event.text);
      }),
  );
}
