import type { Reporter } from '../../diagnostics.js';
import { cutsParts, type Ending, truncated } from '../../events/ending.js';
import type { Lifecycle } from '../../events/lifecycle.js';
import type { OpenRun } from '../../events/openRun.js';
import type { DeltaType, RunEventOf } from '../../events/schema.js';
import type { Block } from '../../events/state.js';
import { usageSince } from '../../events/usage.js';
import { CallWriter } from './callWriter.js';
import type { Decoding } from './decoding.js';
import type { Details, Draft, Notes } from './draft.js';
import { PartWriter } from './partWriter.js';

/** What a decoder's rows write one run with. Order is the lifecycle's business; this maps the source's ids to ours. */
export class RunWriter {
  readonly id: string;
  readonly state: OpenRun;
  readonly lifecycle: Lifecycle;
  readonly report: Reporter;
  readonly parts = new PartWriter(this);
  readonly calls = new CallWriter(this);
  /** How the run ends if nothing more comes. Until a decoder sets it, stopping here is truncation. */
  endsAs: Ending | undefined;
  private readonly children = new Set<RunWriter>();
  private readonly siblings: Set<RunWriter>;
  private readonly stream: Decoding;

  constructor(stream: Decoding, start: RunEventOf<'run.start'>, parent: RunWriter | undefined) {
    this.id = start.run;
    this.stream = stream;
    this.lifecycle = stream.lifecycle;
    this.report = stream.report;
    this.state = stream.lifecycle.open(start);
    this.siblings = parent?.children ?? stream.topLevel;
    this.siblings.add(this);
  }

  get isOpen(): boolean {
    return this.siblings.has(this);
  }

  emit(draft: Draft): void {
    this.state.accept(this.stream.stamp(draft, this.id));
  }

  /** Adds text, not empty, to an open block. A delta holds only strings, so it needs none of the copying that {@link emit} does. */
  delta(type: DeltaType, block: Block, text: string): void {
    const { at } = this.stream;
    const { id } = block;
    this.state.grow(block, at === undefined ? { type, run: this.id, id, text } : { type, run: this.id, id, text, at });
  }

  startStep(details?: Details<'step.start'>): void {
    this.endStep();
    this.emit({ type: 'step.start', ...details });
  }

  /** Starts a step unless a response is in progress. */
  respond(details?: Details<'step.start'>): void {
    if (!this.state.responding) this.startStep(details);
  }

  /** Ends the response in progress, if there is one. */
  endResponse(details?: Details<'response.end'>): void {
    if (!this.state.responding) return;
    this.settleBlocks(cutsParts(details?.stop));
    this.emit({ type: 'response.end', ...details });
  }

  /** Ends the step in progress, if there is one. */
  endStep(details?: Details<'step.end'>): void {
    if (!this.state.step) return;
    this.endResponse({ model: details?.model });
    this.emit({ type: 'step.end', ...details });
  }

  /** Reports the step's usage so far. A running total replaces the last, so only the difference goes out. */
  usageSoFar(details: Details<'usage'>): void {
    this.emit({ type: 'usage', ...details, usage: usageSince(this.state.step?.usage, details.usage) });
  }

  /** Reports usage from a source whose zeros are a real count, and do not stand in for unknown. */
  measured(details: Details<'usage'>): void {
    this.state.spend(this.stream.stamp({ type: 'usage', ...details }, this.id));
  }

  end(ending: Ending, notes?: Notes): void {
    if (!this.siblings.delete(this)) return;
    const failing = ending.outcome !== 'completed';
    for (const child of this.children) child.end(child.endsAs ?? (failing ? ending : truncated));
    this.settleBlocks(failing);
    this.emit({ type: 'run.end', outcome: ending.outcome, error: ending.error, ...notes });
  }

  /** Ends a run that its source has left without an ending. */
  leave(ending = this.endsAs ?? truncated): void {
    if (this.isOpen && ending.outcome === 'truncated') {
      this.report.repair('truncated', 'The source left a run unfinished; it was ended as truncated.');
    }
    this.end(ending);
  }

  private settleBlocks(cut: boolean): void {
    if (!cut) this.parts.pause();
    this.parts.forget();
    this.calls.forget();
  }
}
