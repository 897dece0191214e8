import {
  asObject,
  type Call,
  compact,
  type EncoderContext,
  fieldsOf,
  formOf,
  markStatus,
  type RunEventOf,
  type RunState,
  textContent,
  writeBlocks,
} from '../../kit.js';
import type { AnyPiEvent, ToolResultMessage } from './schema.js';

type ToolEvent = Extract<AnyPiEvent, { type: `tool_execution_${string}` }>;

interface Target {
  /** Whether this is the five-event shape, with its own kind of result and no events for a skipped call. */
  readonly five: boolean;
  event(event: ToolEvent): void;
  message(message: ToolResultMessage): void;
}

/** Writes the tool executions of one run, and the `toolResult` message that follows each. */
export class ToolWriter {
  private readonly run: RunState;
  private readonly out: EncoderContext;
  private readonly target: Target;
  private readonly running = new Set<Call>();
  private owed: { index: number; message: ToolResultMessage }[] = [];

  constructor(run: RunState, out: EncoderContext, target: Target) {
    this.run = run;
    this.out = out;
    this.target = target;
  }

  start(call: Call): void {
    this.running.add(call);
    this.target.event({ type: 'tool_execution_start', ...this.execution(call) });
  }

  /** An update holds all the output so far. */
  progress(event: RunEventOf<'tool.progress'>, call: Call): void {
    if (this.target.five) return;
    const images = fieldsOf(event, 'images')?.blocks;
    const content = [...textContent(call.output), ...(Array.isArray(images) ? images : [])];
    const { details } = event;
    const partialResult = formOf(event).bare
      ? details
      : { content, ...(details !== undefined && { details }), ...fieldsOf(event, 'result') };
    this.target.event(compact({ type: 'tool_execution_update', ...this.execution(call), partialResult }));
  }

  result(event: RunEventOf<'tool.result'>, call: Call): void {
    const { five } = this.target;
    const form = formOf(event);
    const { executed = !five || call.started || event.status !== 'cancelled', asMessage = five && !event.extra } = form;
    const { toolCallId, toolName } = this.execution(call);
    const isError = event.status !== 'succeeded';
    const details = form.unmarked ? event.details : markStatus(event.status, event.details);
    const content = writeBlocks(event);
    const timestamp = this.out.timeOf(event);
    const message = compact({
      role: 'toolResult',
      toolCallId,
      toolName,
      content,
      details,
      isError,
      timestamp,
    } as const);

    if (executed) {
      if (!call.started) this.start(call);
      const body = asMessage ? message : { content, details };
      const result = compact({ ...body, structuredContent: event.data, ...fieldsOf(event, 'result') });
      this.target.event({
        type: 'tool_execution_end',
        toolCallId,
        toolName,
        result,
        isError,
        ...fieldsOf(event, 'event'),
      });
    }
    this.running.delete(call);
    this.owed.push({ index: call.index, message });
    // pi sends the messages of parallel calls together, in call order. A stream of pi's own says when, with an echo.
    if (form.executed === undefined && (five || this.running.size === 0)) this.flush();
  }

  echo(event: RunEventOf<'echo'>): void {
    const { resultOf } = formOf(event);
    const position = this.owed.findIndex(({ message }) => message.toolCallId === resultOf);
    if (position < 0) return;
    for (const { message } of this.owed.splice(position, 1)) {
      this.target.message({ ...message, timestamp: this.out.timeOf(event), ...fieldsOf(event, 'message') });
    }
  }

  flush(): void {
    const { owed } = this;
    this.owed = [];
    for (const { message } of owed.sort((left, right) => left.index - right.index)) this.target.message(message);
  }

  private execution(call: Call) {
    return { toolCallId: this.out.idOf(call, this.run), toolName: call.name, args: asObject(call.edited ?? call.args) };
  }
}
