import { type Call, type Decoding, isCall, type JsonObject, type RunWriter, sameJson, unlessEmpty } from '../../kit.js';
import { notesOn } from './notes.js';
import type { MessageBlock, Payload, ToolApproveResponse } from './schema.js';
import { readResult } from './values.js';

type Output = Extract<MessageBlock, { type: 'tool_output' }>;

/** Reads the tool calls of one turn. */
export class ToolReader {
  private readonly run: RunWriter;
  private readonly stream: Decoding;
  /** Calls that `step.started` has announced and `tool.use` has not stated yet, with the arguments given so far. */
  private readonly announced = new Map<Call, JsonObject>();
  /** Whether the model has gone on to something else since those were announced. */
  private overtaken = false;
  /** Results from `step.finished`, waiting for the `tool.completed` that gives them in full. */
  private readonly finished = new Map<Call, { output: Output; step: JsonObject }>();

  constructor(run: RunWriter, stream: Decoding) {
    this.run = run;
    this.stream = stream;
  }

  stepStarted(payload: Payload<'agent.step.started'>): void {
    const { stepType, blockIndex, blockData, content } = payload;
    const stated = content?.type === 'tool_call' ? content : undefined;
    const named = blockData?.type === 'tool_use' ? blockData : undefined;
    const sourceId = stated?.toolCallId ?? named?.toolCallId;
    if (sourceId === undefined) return;
    const call = this.pending(sourceId) ?? this.announce(sourceId, stated?.name ?? named?.toolName, payload);
    const args = stated && unlessEmpty(stated.args);
    if (call?.streaming) this.announced.set(call, this.stream.copy(args ?? {}));
    const holds = stated && (args ? 'args' : 'placeholder');
    this.echo(payload, { subject: 'agent.step.started', stepType, blockIndex, call: call?.id, holds, named: !!named });
  }

  use(payload: Payload<'agent.tool.use'>): void {
    const { toolCallId: id, toolName: name, args } = payload;
    const pending = this.pending(id);
    if (pending && !this.announced.has(pending))
      return this.run.report.repair('stray-event', 'A call was stated twice.');
    const whole = { id, name, args: args ?? (pending && this.announced.get(pending)) ?? {}, ...notesOn(payload) };
    if (pending) this.run.calls.complete(pending, whole);
    else this.run.calls.request(whole);
    if (pending) this.announced.delete(pending);
  }

  ask(payload: Payload<'agent.toolApprove'>): Call | undefined {
    const call = this.callFor(payload);
    if (!call || this.run.state.approvals.has(call.id)) return call;
    const { toolName, args, reasoning } = payload;
    const form = {
      named: toolName !== undefined,
      withArgs: args !== undefined,
      withReasoning: reasoning !== undefined,
    };
    this.run.emit({ type: 'approval.request', id: call.id, call: call.id, ...notesOn(payload, form) });
    return call;
  }

  /** The verdict is on the wire only where a transport's responses are. */
  answer(payload: Payload<'agent.toolApprove'>, response: ToolApproveResponse): void {
    const call = this.ask(payload);
    if (!call) return;
    const {
      action,
      message: reason,
      updatedInput: args,
      ...others
    } = { message: undefined, updatedInput: undefined, ...response };
    const verdict = action === 'allow' ? 'allow' : 'deny';
    const notes = { ...notesOn(payload, { answered: true }), fields: { response: unlessEmpty(others) } };
    this.run.emit({ type: 'approval.decision', id: call.id, call: call.id, verdict, reason, args, ...notes });
  }

  started(payload: Payload<'agent.tool.started'>): void {
    const { toolCallId, toolName } = payload;
    const known = this.run.calls.find(toolCallId);
    // claude-code sends this as the call begins to stream, before its arguments and before any approval.
    if (!known || this.announced.has(known)) {
      const call = known ?? this.announce(toolCallId, toolName, payload);
      return this.echo(payload, { subject: 'agent.tool.started', call: call?.id });
    }
    this.endResponse();
    this.decide(known, 'allow');
    this.run.emit({ type: 'tool.start', id: known.id, ...notesOn(payload) });
  }

  output(payload: Payload<'agent.tool.output'>): void {
    const call = this.callFor(payload);
    if (!call) return;
    this.decide(call, 'allow');
    const form = { named: payload.toolName !== undefined, withArgs: payload.args !== undefined };
    this.run.emit({ type: 'tool.progress', id: call.id, text: payload.output, ...notesOn(payload, form) });
  }

  completed(payload: Payload<'agent.tool.completed'>): void {
    const call = this.callFor(payload);
    if (!call) return;
    const { output, step } = this.finished.get(call) ?? {};
    this.finished.delete(call);
    const isError = payload.success === undefined ? (output?.isError ?? false) : !payload.success;
    const { shape, ...result } = readResult(payload.result, isError, output?.output);
    const { args } = payload;
    const notes = notesOn(
      payload,
      { shape, step, withArgs: args !== undefined },
      { args: sameJson(args, call.args) ? undefined : args },
    );
    this.run.emit({ type: 'tool.result', id: call.id, ...result, ...notes });
  }

  stepFinished(payload: Payload<'agent.step.finished'>): void {
    const { content, blockIndex, stepType, occurredAt } = payload;
    if (content.type === 'tool_call')
      this.callFor({ toolCallId: content.toolCallId, toolName: content.name, args: content.args }, false);
    if (content.type !== 'tool_output') return;
    const { toolCallId } = content;
    const form = { subject: 'agent.step.finished', stepType, blockIndex, resultOf: toolCallId };
    const call = this.run.calls.resolve(toolCallId, undefined);
    if (!call) return this.echo(payload, form);
    const step = unlessEmpty({ ...notesOn(payload, form).form, at: occurredAt }) ?? {};
    this.finished.set(call, this.stream.copy({ output: content, step }));
  }

  /** The model is speaking again, or the turn is over: nothing more will come for the calls before. */
  settle(resumes: boolean): void {
    this.overtaken = this.announced.size > 0;
    if (!resumes) this.stateAnnounced();
    if (this.finished.size > 0) this.settleFinished();
    // A denied call gets no further event: the model is told privately, and goes on.
    const { approvals, calls } = this.run.state;
    if (!resumes || approvals.size === 0 || this.run.state.responding) return;
    for (const { call } of approvals.values()) this.decide(calls.get(call), 'deny');
  }

  private settleFinished(): void {
    for (const [call, { output, step }] of this.finished) {
      this.endResponse();
      const { shape, ...result } = readResult(output.output, output.isError ?? false, undefined);
      this.run.emit({ type: 'tool.result', id: call.id, ...result, form: { step, stepOnly: true } });
    }
    this.finished.clear();
  }

  /** A call of this response that has this id and no result. One from an earlier response only shares its id. */
  private pending(sourceId: string): Call | undefined {
    const call = this.run.calls.find(sourceId);
    return call && this.run.state.responding?.blocks[call.index] === call ? call : undefined;
  }

  private announce(
    id: string,
    name: string | undefined,
    payload: Payload<'agent.tool.started' | 'agent.step.started'>,
  ) {
    this.run.calls.open(id, { id, name, ...notesOn(payload) });
    const call = this.pending(id);
    if (call) this.announced.set(call, {});
    this.overtaken = false;
    return call;
  }

  /** Makes a call of one that `tool.use` never stated. Without arguments from anywhere, it was cut off. */
  private state(call: Call, given: JsonObject | undefined): void {
    const args = given ?? unlessEmpty(this.announced.get(call) ?? {});
    this.announced.delete(call);
    if (args) this.run.calls.complete(call, { id: call.start.sourceId ?? call.id, name: call.name, args });
    else this.run.emit({ type: 'tool.input.cut', id: call.id });
  }

  private callFor(
    { toolCallId, toolName, args }: { toolCallId: string; toolName?: string; args?: JsonObject },
    runs = true,
  ) {
    const call = this.run.calls.resolve(toolCallId, toolName, args);
    if (!call)
      this.run.report.repair('stray-event', 'A tool event came after the result of its call, and was dropped.');
    else if (this.announced.has(call)) this.state(call, args ?? this.announced.get(call));
    if (call && runs) this.endResponse();
    return call;
  }

  /** A tool that runs shows that the response is over, unless another of its calls is still streaming. */
  private endResponse(): void {
    if (this.overtaken) this.stateAnnounced();
    if (this.announced.size === 0 && this.run.state.responding?.blocks.some(isCall)) this.run.endResponse();
  }

  private stateAnnounced(): void {
    for (const call of this.announced.keys()) this.state(call, undefined);
    this.overtaken = false;
  }

  private decide(call: Call | undefined, verdict: 'allow' | 'deny'): void {
    if (!call || !this.run.state.approvals.has(call.id)) return;
    this.run.emit({ type: 'approval.decision', id: call.id, call: call.id, verdict, implied: true });
  }

  private echo(
    payload: Payload<'agent.tool.started' | 'agent.step.started' | 'agent.step.finished'>,
    form: Parameters<typeof notesOn>[1],
  ): void {
    this.run.emit({ type: 'echo', ...notesOn(payload, form) });
  }
}
