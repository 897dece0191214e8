import { appendToJSONPointer } from 'immutable-json-patch';
import { formOf, isJsonObject, type Json, type RunEventOf } from '../../kit.js';
import { marked, wholeState } from './conventions.js';
import { diff, isUnsafeKey } from './patch.js';
import type { AgUiEventOf } from './schema.js';

/** Follows the state that a client holds, so that a patch is only ever written against what it has been sent. */
export class StateWriter {
  private state: Json = {};
  /** The names whose value this run has written. Between runs, a client may change its state. */
  private readonly written = new Set<string>();

  startRun(state: Json | undefined): void {
    this.state = state ?? this.state;
    this.written.clear();
  }

  /** The snapshot or patch for a state event. None, if its name cannot be a key of the state. */
  write(event: RunEventOf<'state'>): AgUiEventOf<'STATE_SNAPSHOT' | 'STATE_DELTA'> | undefined {
    const { name, value } = event;
    const { state, written } = this;
    if (name === wholeState) {
      const { patched = written.has(name) } = formOf(event);
      this.state = value;
      written.clear();
      written.add(name);
      const delta = patched ? diff(state, value) : undefined;
      return delta && delta[0]?.path !== ''
        ? { type: 'STATE_DELTA', delta }
        : { type: 'STATE_SNAPSHOT', snapshot: value };
    }
    if (!isJsonObject(state) || isUnsafeKey(name)) return undefined;
    const path = appendToJSONPointer('', name);
    const earlier = written.has(name) ? state[name] : undefined;
    this.state = { ...state, [name]: value };
    written.add(name);
    const delta = earlier === undefined ? [{ op: 'add', path, value } as const] : diff(earlier, value, path);
    return { type: 'STATE_DELTA', delta, metadata: marked({ state: name }) };
  }
}
