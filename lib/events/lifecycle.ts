import { quote, type Reporter } from '../diagnostics.js';
import { compact } from '../json.js';
import { LimitError, type Limits } from '../limits.js';
import { type Ending, truncated } from './ending.js';
import { OpenRun, type RunHost, type RunSink } from './openRun.js';
import type { RunEvent, RunEventOf } from './schema.js';
import type { Call } from './state.js';

export interface LifecycleOptions {
  readonly report: Reporter;
  readonly limits: Limits;
  readonly strictOrder?: boolean;
  /** Gives the receiver of one run's events, or of those that fall between runs. */
  readonly sinkFor: (run?: OpenRun) => RunSink;
}

/**
 * The one state machine behind every decoder and encoder. It is synchronous, and made afresh for each stream.
 * It supplies missing starts and ends, drops repeats, and reports each repair.
 */
export class Lifecycle implements RunHost {
  readonly report: Reporter;
  readonly limits: Limits;
  readonly strictOrder: boolean;
  readonly sinkFor: (run?: OpenRun) => RunSink;
  readonly runs = new Map<string, OpenRun>();
  /** All that is kept of finished runs: the calls and approvals that the latest top-level one left pending. */
  private previous: (Pick<OpenRun, 'id' | 'calls' | 'approvals'> & { readonly agent: string | undefined }) | undefined;
  /** What its sub-agents left pending, for a run that resumes one of them. */
  private readonly suspended = new Map<string | undefined, Map<string, Call>>();
  private readonly counts = { parts: 0, held: 0 };
  private readonly between: RunSink;
  private readonly unopened = {
    accept: ({ type }: RunEvent) => this.report.repair('stray-event', `A ${type} event came after its run had ended.`),
  };

  constructor({ report, limits, strictOrder = false, sinkFor }: LifecycleOptions) {
    this.report = report;
    this.limits = limits;
    this.strictOrder = strictOrder;
    this.sinkFor = sinkFor;
    this.between = sinkFor();
  }

  push(event: RunEvent): void {
    const { type, run } = event;
    if (type === 'run.start') this.open(event);
    else if (run === undefined) this.between(event);
    else (this.runs.get(run) ?? this.unopened).accept(event);
  }

  open(start: RunEventOf<'run.start'>): OpenRun {
    const namesake = this.runs.get(start.run);
    if (namesake) {
      this.report.repair('truncated', `Run ${quote(start.run)} started again before it had ended.`);
      this.end(namesake, truncated);
    }
    const parent = start.parent && this.runs.get(start.parent.run);
    if (this.runs.size >= this.limits.open) throw new LimitError('open', this.limits);
    if (parent && parent.depth >= this.limits.subagentDepth) throw new LimitError('subagentDepth', this.limits);
    const run = new OpenRun(start, parent, this);
    this.runs.set(run.id, run);
    parent?.children.add(run);
    if (this.previous && start.resumes === this.previous.id) {
      moveAll(this.previous.calls, run.calls);
      moveAll(this.previous.approvals, run.approvals);
    }
    const suspended = this.suspended.get(start.resumes);
    if (suspended) moveAll(suspended, run.calls);
    if (!parent && start.resumes === undefined) this.suspended.clear();
    run.accept(start);
    return run;
  }

  end(run: OpenRun, ending: Ending): void {
    run.accept(compact({ type: 'run.end', run: run.id, outcome: ending.outcome, error: ending.error }));
  }

  count(what: 'parts' | 'held', change: number): void {
    const limit = what === 'parts' ? 'open' : 'held';
    if (this.counts[what] + change > this.limits[limit]) throw new LimitError(limit, this.limits);
    this.counts[what] += change;
  }

  adopt(id: string, agent: string | undefined): Call | undefined {
    const calls = this.previous?.agent === agent ? this.previous?.calls : undefined;
    const call = calls?.get(id);
    calls?.delete(id);
    return call;
  }

  settle(approval: string): boolean {
    return this.previous?.approvals.delete(approval) ?? false;
  }

  release(run: OpenRun): void {
    this.runs.delete(run.id);
    run.parent?.children.delete(run);
    if (!run.parent) this.previous = { id: run.id, agent: run.start.agent, calls: run.calls, approvals: run.approvals };
    else if (run.calls.size > 0) this.suspended.set(run.id, run.calls);
  }
}

function moveAll<Value>(from: Map<string, Value>, to: Map<string, Value>): void {
  for (const [id, value] of from) to.set(id, value);
  from.clear();
}
