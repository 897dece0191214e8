import type { Reporter } from '../diagnostics.js';
import { compact } from '../json.js';
import type { Limits } from '../limits.js';
import { cutsParts, truncated } from './ending.js';
import { OpenTools } from './openTools.js';
import type { DeltaType, RunEvent, RunEventOf } from './schema.js';
import { type Block, type Call, Part, type PartKind, type RunState, type Step } from './state.js';
import { addUsage, isUnreported } from './usage.js';

export type RunSink = (event: RunEvent, subject?: Block | Step) => void;

/** What an open run needs from the stream that it is part of. */
export interface RunHost {
  readonly report: Reporter;
  readonly limits: Limits;
  /** For encoders: tool events wait for their response to end, and usage between steps waits for the next. */
  readonly strictOrder: boolean;
  sinkFor(run: OpenRun): RunSink;
  count(what: 'parts' | 'held', change: number): void;
  /** Takes over a call that the same agent's previous run left without a result. */
  adopt(call: string, agent: string | undefined): Call | undefined;
  /** Closes an approval request that the previous run left open. Returns whether there was one. */
  settle(approval: string): boolean;
  release(run: OpenRun): void;
}

/** The order rules of one run. Whatever it accepts, what it passes on is well-formed. */
export class OpenRun implements RunState {
  readonly id: string;
  readonly start: RunEventOf<'run.start'>;
  readonly parent: OpenRun | undefined;
  readonly depth: number;
  readonly children = new Set<OpenRun>();
  readonly calls = new Map<string, Call>();
  readonly approvals = new Map<string, RunEventOf<'approval.request'>>();
  /** The parts of the step in progress. */
  readonly parts = new Map<string, Part>();
  step: Step | undefined;
  steps = 0;
  readonly tools: OpenTools;
  private lateUsage: RunEventOf<'usage'> | undefined;
  private readonly host: RunHost;
  private readonly emit: RunSink;

  constructor(start: RunEventOf<'run.start'>, parent: OpenRun | undefined, host: RunHost) {
    this.id = start.run;
    this.start = start;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.host = host;
    this.emit = host.sinkFor(this);
    this.tools = new OpenTools(this, host, this.emit);
  }

  /** The step in progress, while its model is still answering. */
  get responding(): Step | undefined {
    return this.step?.response ? undefined : this.step;
  }

  // biome-ignore format: one line a case reads as the table that it is.
  accept(event: RunEvent): void {
    switch (event.type) {
      case 'text.delta': this.append('text', event); break;
      case 'reasoning.delta': this.append('reasoning', event); break;
      case 'tool.input.delta': this.tools.appendInput(event); break;
      case 'text.start': this.openPart('text', event); break;
      case 'reasoning.start': this.openPart('reasoning', event); break;
      case 'text.end': case 'reasoning.end': this.closePart(event); break;
      case 'signature': this.sign(event); break;
      case 'tool.input.start': this.tools.openInput(event); break;
      case 'tool.input.cut': this.tools.cutInput(event); break;
      case 'tool.call': this.tools.request(event); break;
      case 'approval.request': case 'approval.decision':
      case 'tool.start': case 'tool.progress': case 'tool.result': this.tools.runTool(event); break;
      case 'step.start': this.startStep(event); break;
      case 'response.end': this.endResponse(event); break;
      case 'step.end': this.endStep(event); break;
      case 'usage': if (!isUnreported(event.usage)) this.spend(event); break;
      case 'run.end': this.end(event); break;
      default: this.emit(event);
    }
  }

  /** The step that new content belongs to: content after a response has ended begins another. */
  respond(): Step {
    return this.responding ?? this.startStep({ type: 'step.start', run: this.id });
  }

  private startStep(start: RunEventOf<'step.start'>): Step {
    if (this.step) this.endStep({ type: 'step.end', run: this.id });
    const { model, provider } = start;
    this.step = { index: this.steps++, start, blocks: [], model, provider, usage: undefined, response: undefined };
    this.emit(start, this.step);
    const { lateUsage } = this;
    this.lateUsage = undefined;
    if (lateUsage) this.spend(lateUsage);
    return this.step;
  }

  private endResponse(event: RunEventOf<'response.end'>): void {
    const step = this.responding;
    if (!step) return this.stray(event);
    for (const block of step.blocks) this.finish(block, cutsParts(event.stop));
    step.response = event;
    nameModel(step, event);
    this.emit(event, step);
    this.tools.release();
  }

  private endStep(event: RunEventOf<'step.end'>): void {
    const { step } = this;
    if (!step) return this.stray(event);
    nameModel(step, event);
    if (!step.response) this.endResponse({ type: 'response.end', run: this.id });
    this.step = undefined;
    this.parts.clear();
    this.emit(event, step);
  }

  /** Counts usage, even if it is all zeros, which {@link accept} takes to mean unknown. */
  spend(event: RunEventOf<'usage'>): void {
    if (this.step) {
      this.step.usage = addUsage(this.step.usage, event.usage);
      nameModel(this.step, event);
    } else if (this.host.strictOrder) {
      this.lateUsage = { ...event, usage: addUsage(this.lateUsage?.usage, event.usage) };
      return;
    }
    this.emit(event);
  }

  private openPart(kind: PartKind, start: Part['start']): Part {
    const earlier = this.parts.get(start.id);
    if (earlier) this.finish(earlier, false);
    const { blocks } = this.respond();
    this.host.count('parts', 1);
    const part = new Part(kind, start, blocks.length);
    blocks.push(part);
    this.parts.set(part.id, part);
    this.emit(start, part);
    return part;
  }

  private append(kind: PartKind, event: RunEventOf<`${PartKind}.delta`>): void {
    const { id, text } = event;
    if (text === '') return;
    let part = this.parts.get(id);
    if (!part?.open || part.kind !== kind) {
      this.host.report.repair('missing-start', `A ${kind} delta came with no part open; one was started.`);
      part = this.openPart(kind, { type: `${kind}.start`, run: this.id, id });
    }
    this.grow(part, event);
  }

  /** Adds a delta to the block that it is known to belong to. */
  grow(block: Block, event: RunEventOf<DeltaType>): void {
    block.buffer.add(event.text);
    this.emit(event, block);
  }

  private closePart(event: RunEventOf<`${PartKind}.end`>): void {
    const part = this.parts.get(event.id);
    if (!part?.open || event.type !== `${part.kind}.end`) return this.stray(event);
    part.open = false;
    this.host.count('parts', -1);
    this.emit(event, part);
  }

  private sign(event: RunEventOf<'signature'>): void {
    const block = event.of === 'call' ? this.calls.get(event.id) : this.parts.get(event.id);
    if (block?.kind !== event.of || !this.responding) return this.stray(event);
    block.signature = event.signature;
    if (block.kind !== 'call') block.redacted = event.redacted;
    this.emit(event, block);
  }

  /** Ends a block that its source left open. */
  finish(block: Block, cut: boolean): void {
    if (block.kind === 'call' ? !block.streaming : !block.open) return;
    if (!cut) this.host.report.repair('missing-end', `A ${block.kind} block was left open; it was ended.`);
    const address = { run: this.id, id: block.id };
    if (block.kind !== 'call') this.closePart({ type: `${block.kind}.end`, ...address, ...(cut && { cut }) });
    else if (cut) this.tools.cutInput({ type: 'tool.input.cut', ...address });
    else this.tools.requestStreamed(block);
  }

  private end({ pending: _, ...event }: RunEventOf<'run.end'>): void {
    const { outcome, error } = event;
    const stop = outcome === 'completed' ? undefined : outcome;
    for (const child of this.children) {
      child.accept(compact({ type: 'run.end', run: child.id, ...(stop ? { outcome, error } : truncated) }));
    }
    if (this.lateUsage) this.respond();
    if (this.responding) this.endResponse(compact({ type: 'response.end', run: this.id, stop, error }));
    if (stop) this.tools.decideApprovals('cancelled');
    if (this.step) this.endStep({ type: 'step.end', run: this.id });
    for (const { id, cut } of this.calls.values()) if (cut) this.calls.delete(id);
    const calls = [...this.calls.keys()];
    this.host.release(this);
    this.emit(calls.length > 0 ? { ...event, pending: { calls, approvals: [...this.approvals.keys()] } } : event);
  }

  stray(event: RunEvent): void {
    this.host.report.repair(
      'stray-event',
      `A ${event.type} event repeats another or has nothing open; it was dropped.`,
    );
  }
}

function nameModel(step: Step, named: { model?: string; provider?: string }): void {
  step.model = named.model ?? step.model;
  step.provider = named.provider ?? step.provider;
}
