import type { RunState } from '../kit.js';

/**
 * Gives each run a writer that knows its parent's, for a dialect that writes one top-level run at a time.
 * Each family has a map of its own: one that lasted would keep every finished run alive until a full collection.
 */
export function nestedWriters<Writer>(create: (run: RunState, parent: Writer | undefined) => Writer) {
  let writers = new WeakMap<RunState, Writer>();
  return (run: RunState): Writer => {
    if (!run.parent) writers = new WeakMap();
    const writer = create(run, run.parent && writers.get(run.parent));
    writers.set(run, writer);
    return writer;
  };
}
