import { SnapshotBudget } from '../../formats/snapshots.js';
import {
  type Call,
  compact,
  fieldsOf,
  formOf,
  hasDetails,
  isCall,
  noted,
  type RunEvent,
  type RunEventOf,
  type RunState,
  type Step,
  safeArgs,
  textOf,
} from '../../kit.js';
import { writeFailure, writeOutput } from './content.js';
import { withMarks } from './conventions.js';
import { metadataOf } from './encodeParts.js';
import type { AiSdkEvent } from './schema.js';
import { signedBy, withSigned } from './signatures.js';

interface Sink {
  write(chunk: AiSdkEvent): void;
  carry(event: RunEvent): void;
  idOf(call: Call, run: RunState): string;
}

export type ToolEvent = RunEventOf<
  'approval.request' | 'approval.decision' | 'tool.start' | 'tool.progress' | 'tool.result'
>;

/** Writes tool calls. A result may answer a call of the previous run, so one writer serves the whole stream. */
export class ToolWriter {
  private readonly sink: Sink;
  private readonly budget = new SnapshotBudget();
  /** The calls that `reset-step` took out of the client's message. A chunk about one of them would be fatal. */
  private readonly withdrawn = new WeakSet<Call>();
  /** The id of each call's latest approval. The client keeps no other, and an answer to one would be fatal. */
  private readonly asked = new WeakMap<Call, string>();
  /** The calls whose approval was not given: it was refused, or else it is still open on the client, under this id. */
  private readonly unapproved = new WeakMap<Call, { readonly open?: string }>();
  /** The calls that their source rejected, and that are stated together with that failure. */
  private readonly invalid = new WeakMap<Call, RunEventOf<'tool.call'>>();

  constructor(sink: Sink) {
    this.sink = sink;
  }

  start(call: Call, run: RunState): void {
    const inputEncoding = formOf(call.start).inputEncoding === 'text' ? 'text' : undefined;
    this.sink.write(compact({ type: 'tool-input-start', ...this.named(call.start, call, run), inputEncoding }));
  }

  cut(call: Call, run: RunState): void {
    const named = this.named(call.start, call, run);
    const providerMetadata = withMarks(named.providerMetadata, { cut: true });
    const errorText = 'The call was cut off before its arguments were complete.';
    this.sink.write(compact({ type: 'tool-input-error', ...named, input: {}, errorText, providerMetadata }));
  }

  /** Until a response has `stepped`, it may be about calls that only its client has, and must not state them. */
  request(event: RunEventOf<'tool.call'>, call: Call, run: RunState, stepped: boolean): void {
    const { invalid, unstated } = formOf(event);
    if (invalid) this.invalid.set(call, event);
    if (invalid || (unstated && !stepped)) return;
    const named = this.named(event, call, run);
    const signed = call.signature === undefined ? undefined : signedBy(event, call.signature, run);
    const providerMetadata = withSigned(named.providerMetadata, signed);
    this.sink.write(compact({ type: 'tool-input-available', ...named, input: safeArgs(call), providerMetadata }));
  }

  withdraw({ blocks }: Step): void {
    for (const call of blocks.filter(isCall)) this.withdrawn.add(call);
  }

  /** Writes what happens to a call once it is made. */
  report(event: ToolEvent, call: Call, run: RunState): void {
    const id = this.sink.idOf(call, run);
    const carry = () => this.sink.carry('call' in event ? { ...event, call: id } : { ...event, id });
    if (this.withdrawn.has(call)) return carry();
    switch (event.type) {
      case 'approval.request':
        this.asked.set(call, event.id);
        this.unapproved.delete(call);
        return this.sink.write(
          compact({ type: 'tool-approval-request', approvalId: event.id, toolCallId: id, reason: event.description }),
        );
      case 'approval.decision':
        return this.decide(event, call, carry);
      case 'tool.start':
        // Only a start with other arguments is news.
        return event.args === undefined ? undefined : carry();
      case 'tool.progress': {
        if (!formOf(event).preliminary && !this.budget.allows(event, call)) return carry();
        const output = event.text === undefined ? (event.details ?? null) : call.output;
        const about = this.about(event, call, run);
        return this.sink.write(compact({ type: 'tool-output-available', ...about, output, preliminary: true }));
      }
      case 'tool.result':
        return this.result(event, call, run, carry);
    }
  }

  private decide(event: RunEventOf<'approval.decision'>, call: Call, carry: () => void): void {
    const { id: approvalId, verdict, reason, args, implied } = event;
    if (approvalId !== this.asked.get(call)) return carry();
    if (verdict === 'allow') this.unapproved.delete(call);
    else this.unapproved.set(call, verdict === 'deny' ? {} : { open: approvalId });
    // An answer with no output makes a client send the conversation again, which is the last thing that a cancel wants.
    if (verdict === 'cancelled') return implied ? undefined : carry();
    if (args !== undefined || implied) carry();
    this.sink.write(compact({ type: 'tool-approval-response', approvalId, approved: verdict === 'allow', reason }));
  }

  private result(event: RunEventOf<'tool.result'>, call: Call, run: RunState, carry: () => void): void {
    const { status, content, data } = event;
    const { write } = this.sink;
    const about = this.about(event, call, run);
    const rejected = this.invalid.get(call);
    const unapproved = this.unapproved.get(call);
    if (rejected) {
      const named = this.named(rejected, call, run);
      write(compact({ type: 'tool-input-error', ...named, input: call.args, errorText: textOf(content) }));
    } else if (status === 'succeeded') {
      const { output, marks } = writeOutput(event);
      const providerMetadata = withMarks(about.providerMetadata, marks);
      write(compact({ type: 'tool-output-available', ...about, output, providerMetadata }));
    } else if (unapproved || (status === 'denied' && formOf(event).denied)) {
      // `validateUIMessages` lets a call that asked have an error only after a yes, and be denied only after a no.
      // A denial has no place for the result.
      const approvalId = unapproved?.open;
      const isBare = status === 'denied' && content.length === 0 && data === undefined && !hasDetails(event);
      if (!isBare || approvalId !== undefined) carry();
      if (approvalId !== undefined)
        write(
          compact({
            type: 'tool-approval-response',
            approvalId,
            approved: false,
            reason: textOf(content) || undefined,
          }),
        );
      write({ type: 'tool-output-denied', toolCallId: about.toolCallId });
    } else {
      const { errorText, marks } = writeFailure(event);
      const providerMetadata = withMarks(about.providerMetadata, {
        ...marks,
        status: status === 'failed' ? undefined : status,
      });
      write(compact({ type: 'tool-output-error', ...about, errorText, providerMetadata }));
    }
  }

  private about(event: RunEvent, call: Call, run: RunState) {
    const { dynamic, providerExecuted = event.extra ? undefined : call.start.server } = formOf(event);
    return {
      toolCallId: this.sink.idOf(call, run),
      providerExecuted: typeof providerExecuted === 'boolean' ? providerExecuted : undefined,
      providerMetadata: metadataOf(event),
      toolMetadata: fieldsOf(event, 'toolMetadata'),
      dynamic: typeof dynamic === 'boolean' ? dynamic : undefined,
    };
  }

  private named(event: RunEvent, call: Call, run: RunState) {
    return { ...this.about(event, call, run), toolName: call.name, title: noted(event.extra?.fields?.title) };
  }
}
