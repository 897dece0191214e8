import type { Approval, ApprovalRequest } from '../../../lib/agent.js';
import { textContent } from '../../../lib/codec/content.js';
import { completed } from '../../../lib/events/ending.js';
import { Follower } from '../../../lib/events/follower.js';
import type { RunEvent, RunEventOf } from '../../../lib/events/schema.js';
import { compact } from '../../../lib/json.js';
import type { LogEntry } from './runLog.js';

/** A question that has been put to the client, under ids of ours. */
export interface Asked {
  readonly id: string;
  readonly call: string;
  /** Whether the call was made up to carry it. */
  readonly isStandIn: boolean;
}

/**
 * Cuts an agent's run into segments, each a well-formed run of its own that ends where the agent waits for approval.
 * It gives calls ids that are new to the thread, and approvals ids that no other run has, so that a client cannot take
 * one for another and an old answer cannot fit a new question.
 */
export class Segmenter {
  segment = 0;
  /** The id of the run that the segment in progress is. */
  private name: string;
  private agentRun: string | undefined;
  private isLast = false;
  private readonly run: string;
  private readonly calls = new Map<string, string>();
  private readonly approvals = new Map<string, string>();
  private readonly subagents = new Map<string, RunEventOf<'run.start'>>();
  private readonly follower: Follower;
  private readonly claimCall: (wanted: string) => string;
  private asked = 0;

  constructor(run: string, claimCall: (wanted: string) => string, append: (entry: LogEntry) => void) {
    this.run = run;
    this.name = `${run}.0`;
    this.claimCall = claimCall;
    this.follower = new Follower((open) => (event) => {
      const isFinal = this.isLast && event.type === 'run.end' && !open?.parent;
      append(isFinal ? { segment: this.segment, event, final: true } : { segment: this.segment, event });
    });
    this.follower.push({ type: 'run.start', run: this.name });
  }

  push(event: RunEvent): void {
    if (event.type === 'run.start' && !event.parent) this.agentRun ??= event.run;
    else if (this.isOwn(event)) this.pushOwn(event);
    else this.pushBelow(event, event.run ?? '');
  }

  /** Makes sure that the client is shown a request. A sub-agent's is put on a call at the top, where it can be answered. */
  ask({ id: given, call: source, name, args, description }: ApprovalRequest): Asked {
    const run = this.name;
    const top = this.follower.runs.get(run);
    const shown = top?.approvals.get(this.approvals.get(given) ?? '');
    if (shown) return { id: shown.id, call: shown.call, isStandIn: false };
    const own = this.subagents.size === 0 ? top?.calls.get(this.calls.get(source) ?? '') : undefined;
    const call = own?.id ?? this.claimCall(source);
    if (!own) this.follower.push({ type: 'tool.call', run, id: call, name, args });
    const id = this.nameApproval(given);
    this.follower.push(compact({ type: 'approval.request', run, id, call, description }));
    return { id, call, isStandIn: !own };
  }

  answer({ id, call, isStandIn }: Asked, approval: Approval): void {
    const run = this.name;
    const { verdict } = approval;
    const reason = verdict === 'deny' ? approval.reason : undefined;
    this.follower.push(compact({ type: 'approval.decision', run, id, call, verdict, reason }));
    if (!isStandIn) return;
    const [status, text] = verdict === 'deny' ? (['denied', 'Denied.'] as const) : (['succeeded', 'Allowed.'] as const);
    this.follower.push({ type: 'tool.result', run, id: call, status, content: textContent(text) });
  }

  /** Whether some call's arguments are still streaming, which the end of a segment would break off. */
  get isMidCall(): boolean {
    return [...this.follower.runs.values()].some(({ calls }) => [...calls.values()].some((call) => call.streaming));
  }

  /** Whether an event is of the agent's top-level run. */
  isOwn({ run }: RunEvent): boolean {
    return run === undefined || run === this.agentRun;
  }

  end(event: RunEvent): void {
    this.isLast = true;
    this.pushOwn(event);
  }

  pause(): void {
    for (const run of [...this.follower.runs.values()].reverse())
      run.accept({ type: 'run.end', run: run.id, ...completed });
  }

  resume(): void {
    const resumes = this.name;
    this.name = `${this.run}.${++this.segment}`;
    this.follower.push({ type: 'run.start', run: this.name, resumes });
    for (const start of this.subagents.values()) this.startSubagent({ ...start, resumes: start.run });
  }

  private pushOwn(event: RunEvent): void {
    const run = this.name;
    switch (event.type) {
      case 'tool.input.start':
      case 'tool.call':
        if (!this.calls.has(event.id)) this.calls.set(event.id, this.claimCall(event.id));
        return this.follower.push(compact({ ...event, run, id: this.callOf(event.id), sourceId: undefined }));
      case 'signature':
      case 'tool.input.delta':
      case 'tool.input.cut':
      case 'tool.start':
      case 'tool.progress':
      case 'tool.result':
        return this.follower.push({ ...event, run, id: this.callOf(event.id) });
      case 'approval.request':
        return this.follower.push({ ...event, run, id: this.nameApproval(event.id), call: this.callOf(event.call) });
      case 'approval.decision':
        return this.follower.push({
          ...event,
          run,
          id: this.approvals.get(event.id) ?? '',
          call: this.callOf(event.call),
        });
      default:
        this.follower.push({ ...event, run });
    }
  }

  private pushBelow(event: RunEvent, run: string): void {
    if (event.type === 'run.start') {
      this.subagents.set(run, event);
      return this.startSubagent(event);
    }
    if (this.subagents.has(run) && !event.type.startsWith('approval.')) this.follower.push(event);
    if (event.type === 'run.end') this.subagents.delete(run);
  }

  private startSubagent(start: RunEventOf<'run.start'>): void {
    const { run = '', call } = start.parent ?? {};
    const atTop = { run: this.name, call: call === undefined ? undefined : this.callOf(call) };
    this.follower.push(this.subagents.has(run) ? start : { ...start, parent: compact(atTop) });
  }

  private callOf(id: string): string {
    return this.calls.get(id) ?? id;
  }

  private nameApproval(given: string): string {
    const id = `${this.run}.approval-${++this.asked}`;
    this.approvals.set(given, id);
    return id;
  }
}
