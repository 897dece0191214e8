import { type Decoding, isJsonObject, type Json, type Notes, type RunWriter } from '../../kit.js';
import { marksOf, wholeState } from './conventions.js';
import { applyPatch } from './patch.js';
import type { AgUiEventOf } from './schema.js';

/** Follows the state that a client holds, so that each patch can be passed on as a value. */
export class StateReader {
  private readonly stream: Decoding;
  private state: Json = {};
  /** Until the stream has shown the whole state, an empty one is only a guess at what its client holds. */
  private shown = false;
  /** The size of what patches have duplicated. A few dozen `copy` operations could otherwise fill any memory. */
  private copied = 0;

  constructor(stream: Decoding) {
    this.stream = stream;
  }

  reset(state: Json): void {
    this.state = this.stream.copy(state);
    this.shown = true;
    this.copied = 0;
  }

  snapshot({ snapshot }: AgUiEventOf<'STATE_SNAPSHOT'>, run: RunWriter | undefined): void {
    this.reset(snapshot);
    this.emit(run, wholeState, this.state, { form: { patched: false } });
  }

  /** Returns false for a patch that did not apply, but may well apply to the state that only its client has. */
  patch(event: AgUiEventOf<'STATE_DELTA'>, run: RunWriter | undefined): boolean {
    const state = applyPatch(this.state, this.stream.copy(event.delta), (value) => {
      this.copied += JSON.stringify(value).length;
      return this.copied <= this.stream.limits.recordBytes;
    });
    if (state === undefined) {
      this.stream.report.lose('states', 'A patch does not apply to the state so far, which stands.');
      return this.shown;
    }
    this.state = state;
    const name = marksOf(event).state;
    const value = name !== undefined && isJsonObject(state) && Object.hasOwn(state, name) ? state[name] : undefined;
    if (name !== undefined && value !== undefined) this.emit(run, name, value);
    else this.emit(run, wholeState, state, { form: { patched: true } });
    return true;
  }

  /** The value is our own and never changes. Copying it would make each patch cost as much as the whole state. */
  private emit(run: RunWriter | undefined, name: string, value: Json, notes?: Notes): void {
    const draft = { type: 'state', name, value: null, ...notes } as const;
    this.stream.lifecycle.push({ ...this.stream.stamp(draft, run?.id), value });
  }
}
