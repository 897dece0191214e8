import {
  asObject,
  type Call,
  type EncoderContext,
  fieldsOf,
  formOf,
  inCallOrder,
  isJsonObject,
  type JsonObject,
  type RunEventOf,
  type RunState,
  safeArgs,
  textOf,
  unknownName,
  unlessEmpty,
} from '../../kit.js';
import type { Source } from './encodeBus.js';
import type { Frame } from './encodeFrame.js';
import { writeResult } from './values.js';

type Result = RunEventOf<'tool.result'>;

/** Writes the tool calls of one turn. A call that came from the bus follows its echoes; any other gets the usual order. */
export class ToolWriter {
  private readonly run: RunState;
  private readonly frame: Frame;
  private readonly out: EncoderContext;
  private readonly stepIndexes = new WeakMap<Call, number>();
  /** `step.started` echoes that hold a call's arguments, and so wait for them. */
  private readonly waiting = new WeakMap<Call, RunEventOf<'echo'>>();
  /** The results of this step that a `step.finished` may yet repeat. */
  readonly results = new Map<unknown, Result>();

  private readonly flush = inCallOrder((call) => {
    if (call.start.extra) return;
    this.stepIndexes.set(call, this.startStep(call, call.cut ? undefined : 'args', { at: call.start.at }));
    if (!call.cut) this.use(call, { at: call.start.at });
  });

  constructor(run: RunState, frame: Frame, out: EncoderContext) {
    this.run = run;
    this.frame = frame;
    this.out = out;
  }

  /** A call is whole, or has been cut off. */
  stated(event: RunEventOf<'tool.call' | 'tool.input.cut'>, call: Call): void {
    const echo = this.waiting.get(call);
    if (echo) this.startStep(call, 'args', echo);
    if (call.start.extra && event.type === 'tool.call') this.use(call, event);
    this.flush(this.run.step);
  }

  echo(event: RunEventOf<'echo'>): void {
    const { subject, call: id, holds, resultOf } = formOf(event);
    const call = typeof id === 'string' ? this.run.calls.get(id) : undefined;
    const result = this.results.get(resultOf);
    if (result) this.finishStep(String(resultOf), result, formOf(event).blockIndex, event);
    else if (call && subject === 'agent.tool.started') this.frame.send(subject, this.name(call), event);
    else if (call?.streaming && holds === 'args') this.waiting.set(call, event);
    else if (call) this.startStep(call, holds, event);
  }

  /** A request, or with `response` its answer. */
  approve(event: RunEventOf<'approval.request' | 'approval.decision'>, call: Call, reasoning: string): void {
    const { named = true, withArgs = true, withReasoning, answered } = formOf(event);
    if (event.type === 'approval.decision' && !answered) return;
    const { toolCallId, toolName } = this.name(call);
    const body = {
      sessionId: this.frame.idsOf(event).sessionId ?? unknownName,
      toolCallId,
      toolName: named ? toolName : undefined,
      args: withArgs ? argsOf(call) : undefined,
      reasoning: withReasoning ? reasoning : undefined,
    };
    this.frame.send(
      'agent.toolApprove',
      body,
      event,
      event.type === 'approval.decision' ? responseOf(event) : undefined,
    );
  }

  start(event: RunEventOf<'tool.start'>, call: Call): void {
    // The lifecycle supplies a start before progress; claude-code's came earlier, as an echo.
    if (event.extra || !call.start.extra) this.frame.send('agent.tool.started', this.name(call), event);
  }

  progress(event: RunEventOf<'tool.progress'>, call: Call): void {
    const { named = true, withArgs } = formOf(event);
    const { text: output = '', replace, details } = event;
    if (replace) this.out.repair('progress-repeated', 'Progress that replaces earlier output was appended to it.');
    if (details !== undefined) this.out.lose('tool-details', 'makaio has no place for details of progress.');
    if (output === '' && !event.extra) return;
    const { toolCallId, toolName } = this.name(call);
    const body = {
      toolCallId,
      toolName: named ? toolName : undefined,
      args: withArgs ? argsOf(call) : undefined,
      output,
    };
    this.frame.send('agent.tool.output', body, event);
  }

  result(event: Result, call: Call): void {
    const { step, stepOnly, withArgs = true } = formOf(event);
    const name = this.name(call);
    const ran = event.status === 'succeeded' || event.status === 'failed';
    if (isJsonObject(step)) {
      const at = typeof step.at === 'number' ? step.at : undefined;
      this.finishStep(name.toolCallId, event, step.blockIndex, { at, extra: { dialect: 'makaio', form: step } });
    } else if (event.extra) this.results.set(name.toolCallId, event);
    if (stepOnly) return;
    if (ran && !call.started && !call.start.extra) this.frame.send('agent.tool.started', name, { at: event.at });
    const args = withArgs ? argsOf(call) : undefined;
    const body = { ...name, args, result: writeResult(event), success: event.status === 'succeeded' };
    this.frame.send('agent.tool.completed', body, event);
    const index = this.stepIndexes.get(call);
    if (index !== undefined) this.finishStep(name.toolCallId, event, index, { at: event.at });
  }

  private startStep(call: Call, holds: unknown, source: Source): number {
    const { toolCallId, toolName } = this.name(call);
    const { named = true } = formOf(source);
    const blockData = named ? ({ type: 'tool_use', toolName, toolCallId } as const) : undefined;
    const args = holds === 'args' ? argsOf(call) : {};
    const content = holds ? ({ type: 'tool_call', toolCallId, name: toolName, args } as const) : undefined;
    return this.frame.startStep({ stepType: 'tool_use', blockData, content }, source);
  }

  private finishStep(toolCallId: string, { content, status }: Result, index: unknown, source: Source): void {
    const output = {
      type: 'tool_output',
      toolCallId,
      output: textOf(content),
      isError: status !== 'succeeded',
    } as const;
    this.results.delete(toolCallId);
    this.frame.finishStep('tool_use', index, output, source);
  }

  private use(call: Call, source: Source): void {
    this.frame.send('agent.tool.use', { ...this.name(call), args: argsOf(call) }, source);
  }

  private name(call: Call) {
    return { toolCallId: this.out.idOf(call, this.run), toolName: call.name };
  }
}

function argsOf(call: Call): JsonObject {
  return asObject(safeArgs(call));
}

function responseOf(event: RunEventOf<'approval.decision'>): JsonObject | undefined {
  const { verdict, reason = '', args } = event;
  const stated = verdict === 'allow' ? { action: 'allow', updatedInput: args } : { action: 'deny', message: reason };
  return unlessEmpty({ ...stated, ...fieldsOf(event, 'response') });
}
