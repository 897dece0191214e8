import { defaultLimits, type Limits } from '../limits.js';
import { type Ending, failedWith, truncated } from './ending.js';
import { Lifecycle, type LifecycleOptions } from './lifecycle.js';
import type { OpenRun } from './openRun.js';
import type { RunEvent } from './schema.js';

// A follower holds no more than the decoder before it did, under whatever limits that one was given.
const limits: Limits = { ...defaultLimits, open: Infinity, subagentDepth: Infinity };
const report = { lose() {}, repair() {} };

/**
 * The lifecycle, for a stage that takes run events. Its sinks get each event with the part, call or step that it is
 * about. A well-formed stream reaches them unchanged; one that was filtered or cut short is made whole first.
 */
export class Follower {
  private readonly lifecycle: Lifecycle;

  constructor(sinkFor: LifecycleOptions['sinkFor']) {
    this.lifecycle = new Lifecycle({ report, limits, sinkFor });
  }

  /** The runs that are open, each after its parent. */
  get runs(): ReadonlyMap<string, OpenRun> {
    return this.lifecycle.runs;
  }

  push(event: RunEvent): void {
    const { lifecycle } = this;
    const { type, run } = event;
    if (type === 'run.start' || run === undefined) return lifecycle.push(event);
    const open = lifecycle.runs.get(run) ?? lifecycle.open({ type: 'run.start', run });
    // Zeros that a decoder let through are a real count.
    if (type === 'usage') open.spend(event);
    else open.accept(event);
  }

  /** Ends every open run. */
  close(ending: Ending): void {
    for (const run of this.runs.values()) this.lifecycle.end(run, ending);
  }

  complete(): void {
    this.close(truncated);
  }

  fail(error: unknown): void {
    this.close(failedWith(error));
  }
}

/** The top-level run that a run belongs to. */
export function rootOf(run: OpenRun): OpenRun {
  return run.parent ? rootOf(run.parent) : run;
}
