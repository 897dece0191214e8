import type { Reporter } from '../../diagnostics.js';
import type { Ending } from '../../events/ending.js';
import type { LooseEvent } from '../../events/schema.js';
import type { JsonObject } from '../../json.js';
import type { Decoding } from './decoding.js';
import type { Details, Draft, Notes } from './draft.js';
import { RunWriter } from './runWriter.js';

type Start = Omit<Details<'run.start'>, 'dialect' | 'parent'>;

/** Whose runs a lane holds. */
export interface LaneOwner {
  readonly agent?: string;
  /** For a sub-agent: the run that delegated to it, and the call that did. */
  readonly parent?: RunWriter;
  readonly call?: string;
  readonly task?: string;
}

/** The runs of one agent, which follow one another. A stream with several agents has a lane for each. */
export class Lane {
  readonly report: Reporter;
  private readonly stream: Decoding;
  private readonly owner: LaneOwner;
  private latest: RunWriter | undefined;
  private latestEnding: Ending | undefined;
  /** The ending that the open run took over from the one it continues. */
  private inherited: Ending | undefined;

  constructor(stream: Decoding, owner: LaneOwner) {
    this.stream = stream;
    this.report = stream.report;
    this.owner = owner;
  }

  /** The run in progress, if there is one. */
  get open(): RunWriter | undefined {
    return this.latest?.isOpen ? this.latest : undefined;
  }

  /** The run that content belongs to. After an ending that is a continuation, which inherits the outcome. */
  get run(): RunWriter {
    return this.latest?.isOpen ? this.latest : this.resume();
  }

  /** Starts the continuation that {@link run} would, with details of its own. */
  resume(details?: Start): RunWriter {
    const { latest, latestEnding } = this;
    this.report.repair('missing-start', 'An event came with no run open; one was started.');
    const run = this.start({ continues: latest?.id, session: latest?.state.start.session, ...details });
    run.endsAs = latestEnding;
    this.inherited = latestEnding;
    return run;
  }

  /** Starts a run, leaving any that is still open. */
  start(details?: Start): RunWriter {
    this.open?.leave();
    const { agent, parent, call, task } = this.owner;
    const link = parent && { run: parent.id, call };
    const { dialect, nextRunId } = this.stream;
    const draft = { type: 'run.start', dialect: dialect.id, agent, parent: link, task, ...details } as const;
    this.latest = new RunWriter(this.stream, this.stream.stamp(draft, nextRunId()), parent);
    this.latestEnding = undefined;
    this.inherited = undefined;
    return this.latest;
  }

  /** The run that a new model call belongs to. It never inherits an outcome: its own ending is still to come. */
  begin(): RunWriter {
    const { run } = this;
    run.endsAs = undefined;
    this.inherited = undefined;
    return run;
  }

  /** The source's own ending. A run has one, so a second counts only if it turns a success into a failure. */
  end(ending: Ending, notes?: Notes): void {
    const succeeds = ending.outcome === 'completed';
    if (!this.open && this.latestEnding && (succeeds || this.latestEnding.outcome !== 'completed')) {
      this.report.repair('stray-event', 'A run that had ended was ended again; the first ending stands.');
      return;
    }
    const { run } = this;
    this.latestEnding = (succeeds && this.inherited) || ending;
    run.end(this.latestEnding, notes);
  }

  /** Emits an event in the open run, or between runs when there is none. */
  emit(draft: Draft<LooseEvent['type']>): void {
    if (this.open) this.open.emit(draft);
    else this.stream.between(draft);
  }

  /** Passes on an event that only this dialect has. */
  readonly native = (event: JsonObject): void => {
    this.emit({ type: 'native', dialect: this.stream.dialect.id, event });
  };
}
