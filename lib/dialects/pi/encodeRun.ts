import {
  addUsage,
  type Block,
  type Call,
  compact,
  type EncoderContext,
  failureMessage,
  fieldsOf,
  formOf,
  ignore,
  isJsonObject,
  type JsonObject,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  textOf,
  type Usage,
  writeBlocks,
} from '../../kit.js';
import { Draft, type PiOptions } from './encodeDraft.js';
import { ToolWriter } from './encodeTools.js';
import type { AnyPiEvent, AssistantMessage, BlockEvent, Message, ToolResultMessage } from './schema.js';

/** What differs between pi's three shapes. */
export interface Shape {
  /** Whether it is the five-event subset, which has no markers for runs and turns. */
  readonly five: boolean;
  /** Whether every run ends with `agent_settled`, as a coding session's do. */
  readonly settles: boolean;
  write(event: Exclude<AnyPiEvent, { type: 'message_update' }>): void;
  update(event: BlockEvent, draft: Draft, block: Block): void;
  native(event: RunEventOf<'native'>): void;
}

/** Writes one run, in any of the three shapes. */
export class PiRunWriter {
  private readonly run: RunState;
  private readonly out: EncoderContext;
  private readonly shape: Shape;
  private readonly options: PiOptions;
  private readonly tools: ToolWriter;
  /** The messages since `agent_start`; unset between attempts. */
  private messages: Message[] | undefined;
  private turn: { message?: AssistantMessage; toolResults: ToolResultMessage[] } | undefined;
  private draft: Draft | undefined;
  private lastReply: AssistantMessage | undefined;
  /** Usage that no message has carried yet. When it comes after the tools, it goes on the next one. */
  private usage: Usage | undefined;
  private waitingInputs: RunEventOf<'input'>[] = [];
  private settles: boolean;

  readonly rows: RunTable = {
    'run.start': () => this.startAttempt(),
    input: (event) => (this.run.step ? this.waitingInputs.push(event) : this.writeInput(event)),
    echo: (event) => this.echo(event),
    'step.start': (event, step) => this.startDraft(step, event),
    'text.start': (_, part) => this.update({ type: 'text_start', contentIndex: part.index }, part),
    'text.delta': ({ text }, part) => this.update({ type: 'text_delta', contentIndex: part.index, delta: text }, part),
    'text.end': ({ cut }, part) =>
      cut || this.update({ type: 'text_end', contentIndex: part.index, content: part.text }, part),
    'reasoning.start': (_, part) => this.update({ type: 'thinking_start', contentIndex: part.index }, part),
    'reasoning.delta': ({ text }, part) =>
      this.update({ type: 'thinking_delta', contentIndex: part.index, delta: text }, part),
    'reasoning.end': ({ cut }, part) =>
      cut || this.update({ type: 'thinking_end', contentIndex: part.index, content: part.text }, part),
    signature: ignore, // It shows on its block, in the final message.
    'tool.input.start': (_, call) => this.update({ type: 'toolcall_start', contentIndex: call.index }, call),
    'tool.input.delta': ({ text }, call) =>
      this.update({ type: 'toolcall_delta', contentIndex: call.index, delta: text }, call),
    'tool.input.cut': ignore, // A block that is broken off gets no end.
    'tool.call': (event, call) => this.endCall(event, call),
    usage: ({ usage }) => {
      this.usage = addUsage(this.usage, usage);
    },
    'response.end': (event, step) => this.endDraft(event, step),
    'tool.start': (_, call) => this.tools.start(call),
    'tool.progress': (event, call) => this.tools.progress(event, call),
    'tool.result': (event, call) => this.tools.result(event, call),
    'step.end': ({ abandoned }) => {
      this.endTurn();
      if (abandoned) this.endAttempt(true);
      for (const input of this.waitingInputs.splice(0)) this.writeInput(input);
    },
    'run.end': (event) => this.end(event),
    native: (event) => {
      this.shape.native(event);
      this.rememberMessageIn(event.event);
    },
    'approval.request': ignore,
    'approval.decision': ignore,
    plan: ignore,
    source: ignore,
    file: ignore,
    state: ignore,
    notice: ignore,
    custom: ignore,
  };

  constructor(run: RunState, out: EncoderContext, shape: Shape, options: PiOptions) {
    this.run = run;
    this.out = out;
    this.shape = shape;
    this.options = options;
    this.settles = shape.settles;
    this.tools = new ToolWriter(run, out, {
      five: shape.five,
      event: (event) => {
        this.startAttempt();
        shape.write(event);
      },
      message: (message) => {
        this.turn?.toolResults.push(message);
        this.writeMessage(message);
      },
    });
  }

  private marker(event: Parameters<Shape['write']>[0]): void {
    if (!this.shape.five) this.shape.write(event);
  }

  private startAttempt(): Message[] {
    if (!this.messages) this.marker({ type: 'agent_start' });
    this.messages ??= [];
    return this.messages;
  }

  private endAttempt(willRetry: boolean | undefined): void {
    const { messages } = this;
    this.messages = undefined;
    this.settles ||= willRetry !== undefined;
    if (messages) this.marker(compact({ type: 'agent_end', messages, willRetry }));
  }

  private startTurn(): void {
    this.startAttempt();
    if (!this.turn) this.marker({ type: 'turn_start' });
    this.turn ??= { toolResults: [] };
  }

  private endTurn(): void {
    this.tools.flush();
    const { message, toolResults = [] } = this.turn ?? {};
    if (!message) return;
    this.turn = undefined;
    this.marker({ type: 'turn_end', message, toolResults });
  }

  private echo(event: RunEventOf<'echo'>): void {
    const { marker, willRetry } = formOf(event);
    if (marker === 'turn_start') this.startTurn();
    else if (marker !== 'agent_end') this.tools.echo(event);
    else if (!this.turn) this.endAttempt(willRetry === true);
  }

  private writeMessage(message: Message): void {
    this.startAttempt().push(message);
    this.shape.write({ type: 'message_start', message });
    this.shape.write({ type: 'message_end', message });
  }

  /** `agent_end` lists the messages of an application's own roles too. */
  private rememberMessageIn({ type, message }: JsonObject): void {
    if (type === 'message_end' && isJsonObject(message)) this.messages?.push(message as Message);
  }

  private writeInput(event: RunEventOf<'input'>): void {
    this.tools.flush();
    this.startTurn();
    const blocks = writeBlocks(event);
    const plain =
      formOf(event).plain && blocks.every(({ type }) => type === 'text') ? textOf(event.content) : undefined;
    const rest = { timestamp: this.out.timeOf(event), ...fieldsOf(event, 'message') };
    this.writeMessage(
      event.role === 'user'
        ? { role: 'user', content: plain ?? blocks, ...rest }
        : { role: 'system', content: plain ?? blocks.filter((block) => block.type === 'text'), ...rest },
    );
  }

  private startDraft(origin: ConstructorParameters<typeof Draft>[0], event: { at?: number }): void {
    this.tools.flush();
    this.startTurn();
    this.draft = new Draft(origin, this.out.timeOf(event), this.options, (call) => this.out.idOf(call, this.run));
    this.shape.write({ type: 'message_start', message: this.draft.snapshot });
  }

  private update(event: BlockEvent, block: Block): void {
    if (this.draft) this.shape.update(event, this.draft, block);
  }

  private endCall(event: RunEventOf<'tool.call'>, call: Call): void {
    const contentIndex = call.index;
    if (call.start === event) {
      this.update({ type: 'toolcall_start', contentIndex }, call);
      // pi has no other place for the text of arguments that are not JSON.
      if (call.malformed) this.update({ type: 'toolcall_delta', contentIndex, delta: call.malformed }, call);
    }
    if (this.draft) this.update({ type: 'toolcall_end', contentIndex, toolCall: this.draft.writeCall(call) }, call);
  }

  private endDraft(response: Parameters<Draft['finish']>[0], step: Partial<Step>): void {
    const message = this.draft?.finish(response, step, this.usage);
    if (!message || !this.turn) return;
    this.draft = undefined;
    this.usage = undefined;
    this.lastReply = message;
    this.turn.message = message;
    this.startAttempt().push(message);
    this.shape.write({ type: 'message_end', message });
  }

  /** A run's outcome is that of its last assistant message, so it gets one more if that says anything else. */
  private end(event: RunEventOf<'run.end'>): void {
    const { outcome, error } = event;
    this.tools.flush();
    if (this.turn || this.usage || !this.lastReplySays(event)) {
      this.startDraft({ model: this.lastReply?.model, provider: this.lastReply?.provider }, event);
      this.endDraft({ stop: outcome === 'completed' ? 'end' : outcome, error }, {});
      this.endTurn();
    }
    this.endAttempt(this.settles ? false : undefined);
    if (this.settles) this.marker({ type: 'agent_settled', aborted: outcome === 'aborted' });
  }

  private lastReplySays(ending: RunEventOf<'run.end'>): boolean {
    const { stopReason, errorMessage, content = [] } = this.lastReply ?? {};
    const isCurrent = this.messages === undefined || this.messages.some((message) => message === this.lastReply);
    if (ending.outcome === 'aborted') return stopReason === 'aborted' && isCurrent;
    if (ending.outcome !== 'completed')
      return errorMessage === failureMessage(ending) && stopReason === 'error' && isCurrent;
    if (stopReason === 'error' || stopReason === 'aborted') return false;
    // Without markers, only a reply that calls no tool shows that the run is over.
    const awaitsTools = stopReason !== 'length' && content.some(({ type }) => type === 'toolCall');
    return !this.shape.five || (stopReason !== undefined && !awaitsTools);
  }
}
