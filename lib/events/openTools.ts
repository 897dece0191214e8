import { quote } from '../diagnostics.js';
import { compact } from '../json.js';
import { checkDepth } from '../text/jsonScanner.js';
import type { OpenRun, RunHost, RunSink } from './openRun.js';
import type { RunEventOf, ToolStatus } from './schema.js';
import { Call } from './state.js';

type ToolEvent = RunEventOf<'tool.start' | 'tool.progress' | 'tool.result' | 'approval.request' | 'approval.decision'>;

// A result settles an approval that is still open. Only a tool that ran to success proves a yes.
const impliedVerdicts = {
  succeeded: 'allow',
  denied: 'deny',
  failed: 'cancelled',
  cancelled: 'cancelled',
} as const satisfies Record<ToolStatus, string>;

/** The order rules of one run's tool calls and their approvals. */
export class OpenTools {
  private readonly run: OpenRun;
  private readonly host: RunHost;
  private readonly emit: RunSink;
  private waiting: ToolEvent[] = [];

  constructor(run: OpenRun, host: RunHost, emit: RunSink) {
    this.run = run;
    this.host = host;
    this.emit = emit;
  }

  /** Lets through what was waiting for the response to end. */
  release(): void {
    const { waiting } = this;
    this.waiting = [];
    this.host.count('held', -waiting.length);
    for (const held of waiting) this.runTool(held);
  }

  private addCall(start: Call['start']): Call {
    const { blocks } = this.run.respond();
    this.host.count('parts', 1);
    const call = new Call(start, blocks.length);
    blocks.push(call);
    this.run.calls.set(call.id, call);
    return call;
  }

  openInput(event: RunEventOf<'tool.input.start'>): void {
    if (this.run.calls.has(event.id)) this.run.stray(event);
    else this.emit(event, this.addCall(event));
  }

  appendInput(event: RunEventOf<'tool.input.delta'>): void {
    if (event.text === '') return;
    const call = this.run.calls.get(event.id);
    if (!call?.streaming) return this.run.stray(event);
    this.run.grow(call, event);
  }

  cutInput(event: RunEventOf<'tool.input.cut'>): void {
    const call = this.run.calls.get(event.id);
    if (!call?.streaming) return this.run.stray(event);
    call.streaming = false;
    call.cut = true;
    this.host.count('parts', -1);
    this.emit(event, call);
  }

  request(event: RunEventOf<'tool.call'>): void {
    const call = this.run.calls.get(event.id) ?? this.addCall(event);
    if (!call.streaming) return this.run.stray(event);
    call.streaming = false;
    call.name = event.name;
    call.args = event.args;
    call.malformed = event.malformed;
    call.signature = event.signature ?? call.signature;
    this.host.count('parts', -1);
    this.emit(event, call);
  }

  /** Makes a call of the fragments alone, with one exact parse. */
  requestStreamed(call: Call): void {
    const { id, name, input, start } = call;
    const parsed = input.trim() === '' ? {} : call.parsed;
    const malformed = parsed === undefined ? input : undefined;
    if (malformed !== undefined) {
      this.host.report.repair('malformed-arguments', `The arguments of call ${quote(id)} are not JSON.`);
    } else checkDepth(input, this.host.limits);
    const args = parsed === undefined ? {} : parsed;
    const { sourceId, server } = start;
    this.request(compact({ type: 'tool.call', run: this.run.id, id, sourceId, name, args, malformed, server }));
  }

  /** The call that a tool event names: one of this run's, or one that the previous run left pending. */
  findCall(id: string): Call | undefined {
    const call = this.run.calls.get(id) ?? this.host.adopt(id, this.run.start.agent);
    if (call) this.run.calls.set(id, call);
    return call;
  }

  runTool(event: ToolEvent): void {
    if (this.host.strictOrder && this.run.responding) {
      this.host.count('held', 1);
      this.waiting.push(event);
      return;
    }
    const call = this.findCall('call' in event ? event.call : event.id);
    if (!call) return this.run.stray(event);
    this.run.finish(call, false);
    if (this.advance(call, event)) this.emit(event, call);
    else this.run.stray(event);
  }

  /** Applies a tool event to its call, unless it repeats one. */
  private advance(call: Call, event: ToolEvent): boolean {
    switch (event.type) {
      case 'approval.request':
        if (this.run.approvals.has(event.id)) return false;
        this.run.approvals.set(event.id, event);
        return true;
      case 'approval.decision':
        call.edited = event.args ?? call.edited;
        return this.run.approvals.delete(event.id) || this.host.settle(event.id);
      case 'tool.start':
        if (call.started) return false;
        call.started = true;
        call.edited = event.args ?? call.edited;
        return true;
      case 'tool.progress':
        if (!call.started) this.runTool({ type: 'tool.start', run: this.run.id, id: call.id });
        call.output = (event.replace ? '' : call.output) + (event.text ?? '');
        return true;
      case 'tool.result':
        this.decideApprovals(impliedVerdicts[event.status], call.id);
        return this.run.calls.delete(call.id);
    }
  }

  decideApprovals(verdict: RunEventOf<'approval.decision'>['verdict'], only?: string): void {
    for (const { id, call } of this.run.approvals.values()) {
      if ((only ?? call) !== call) continue;
      this.runTool({ type: 'approval.decision', run: this.run.id, id, call, verdict, implied: true });
    }
  }
}
