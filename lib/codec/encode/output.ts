import type { Reporter } from '../../diagnostics.js';
import type { LooseEvent, RunEventOf, RunEventType } from '../../events/schema.js';
import type { Call, RunState, SubjectOf } from '../../events/state.js';

/** What each run event becomes. A row is also given the part, call or step that its event is about. */
export type RunTable = {
  readonly [Type in RunEventType]: (event: RunEventOf<Type>, subject: SubjectOf<Type>) => void;
};

/** An encoder, made afresh for each stream. Its rows see well-formed runs, with nothing of another dialect's. */
export interface Encoder {
  /** Gives the table for one run; whatever it closes over is released when the run ends. */
  run(run: RunState): RunTable;
  /** The rows for events that fall between runs. */
  readonly between: Pick<RunTable, LooseEvent['type']>;
  /** Called once every run has ended: close whatever else the dialect leaves open. */
  flush?(): void;
}

/** What an encoder writes with. */
export interface Output<Event> extends EncoderContext {
  /** Emits an event. `wrap` puts it inside another, for dialects that nest. */
  emit(event: Event, wrap?: (event: Event) => Event): void;
}

export interface EncoderContext extends Reporter {
  /** The source's time for an event, or else the clock's. */
  timeOf(event: { readonly at?: number }): number;
  /** Whether a run was decoded from this dialect or its kin. */
  isOwn(run: RunState): boolean;
  /** The id to write for a call: the hub's, or, on a trip back to its own dialect, the one its source reused. */
  idOf(call: Call, run: RunState): string;
}
