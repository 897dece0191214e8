import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  dispatch,
  type Ending,
  type Lane,
  type RunWriter,
  readBlocks,
  type Table,
  textContent,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import { endingOf, ResponseReader } from './decodeResponse.js';
import { ToolReader } from './decodeTools.js';
import type { AnyPiEvent, AssistantMessage, Message, SystemMessage, UserMessage } from './schema.js';

type EventOf<Type> = Extract<AnyPiEvent, { type: Type }>;

export function piDecoder(lane: Lane, stream: Decoding): Decoder<Table<AnyPiEvent, 'type'>> {
  return new PiReader(lane, stream);
}

/**
 * Reads all three shapes. A run that began with `agent_start` ends on its markers. One that did not is the five-event
 * shape, whose ending has to be read from its messages.
 */
class PiReader {
  private readonly lane: Lane;
  private readonly stream: Decoding;
  private readonly response: ResponseReader;
  private readonly tools: ToolReader;
  private session: string | undefined;
  /** The run that `agent_start` began, if it is that kind. */
  private marked: RunWriter | undefined;
  /** What has been read since `agent_start`, which `agent_end` repeats. */
  private seen: { inputs: number; ending: Ending | undefined } = { inputs: 0, ending: undefined };
  /** Set between an `agent_end` and the `agent_start` that tries again. */
  private retrying = false;
  /** What `agent_end` said, while a coding session has yet to settle. */
  private verdict: Ending | undefined;

  readonly on: Table<AnyPiEvent, 'type'> = {
    agent_start: () => this.startAttempt(),
    // The step itself waits for the assistant's message: the user's comes first.
    turn_start: () => {
      this.marked = this.begin();
      this.marked.emit({ type: 'echo', form: { marker: 'turn_start' } });
    },
    message_start: (event) => this.startMessage(event),
    message_update: ({ assistantMessageEvent: event }) => dispatch(this.response.on, event.type, event),
    message_end: (event) => this.endMessage(event.message) || this.lane.native(event),
    // A call made by another tool is in no message, and has no place among the model's own.
    tool_execution_start: (event) => (event.parentToolCallId ? this.lane.native(event) : this.tools.start(event)),
    tool_execution_update: (event) => (event.parentToolCallId ? this.lane.native(event) : this.tools.update(event)),
    tool_execution_end: (event) => (event.parentToolCallId ? this.lane.native(event) : this.tools.end(event)),
    turn_end: (event) => this.endTurn(event),
    agent_end: (event) => this.endAttempt(event),
    agent_settled: (event) => this.settle(event),
    session: (event) => {
      this.session = unlessUnknown(event.id);
      this.lane.native(event);
    },
    compaction_end: (event) => {
      if (event.willRetry) this.expectRetry();
      this.lane.native(event);
    },
    auto_retry_start: (event) => {
      this.expectRetry();
      this.lane.native(event);
    },
    auto_retry_end: (event) => this.lane.native(event),
    compaction_start: (event) => this.lane.native(event),
    summarization_retry_scheduled: (event) => this.lane.native(event),
    summarization_retry_attempt_start: (event) => this.lane.native(event),
    summarization_retry_finished: (event) => this.lane.native(event),
    queue_update: (event) => this.lane.native(event),
    entry_appended: (event) => this.lane.native(event),
    session_info_changed: (event) => this.lane.native(event),
    thinking_level_changed: (event) => this.lane.native(event),
    response: (event) => this.lane.native(event),
    bash_execution_update: (event) => this.lane.native(event),
    extension_error: (event) => this.lane.native(event),
    extension_ui_request: (event) => this.lane.native(event),
  };

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
    this.response = new ResponseReader(lane, stream);
    this.tools = new ToolReader(lane, stream);
  }

  flush(): void {
    this.response.flush();
  }

  private get isMarked(): boolean {
    return this.marked?.isOpen ?? false;
  }

  private startRun(): RunWriter {
    this.flush();
    this.seen = { inputs: 0, ending: undefined };
    this.verdict = undefined;
    return this.lane.start({ session: this.session, form: { afterHeader: this.session && true } });
  }

  /** The run that a new message belongs to. Nothing marks the start of a five-event run. */
  private begin(): RunWriter {
    this.verdict = undefined;
    return this.lane.open ? this.lane.begin() : this.startRun();
  }

  private startAttempt(): void {
    this.marked = this.retrying && this.isMarked ? this.begin() : this.startRun();
    this.seen = { inputs: 0, ending: undefined };
    this.retrying = false;
  }

  private expectRetry(): void {
    if (!this.lane.open || !this.verdict) return;
    this.retrying = true;
    this.lane.open.endsAs = undefined;
  }

  private startMessage(event: EventOf<'message_start'>): void {
    const { message } = event;
    if (message.role === 'assistant') {
      this.begin();
      this.response.start(message);
    } else if (message.role !== 'user' && message.role !== 'system' && message.role !== 'toolResult') {
      this.lane.native(event);
    }
  }

  /** Returns false for a message whose role the hub has no word for. */
  private endMessage(message: Message): boolean {
    switch (message.role) {
      case 'user':
      case 'system':
        this.readInput(message);
        return true;
      case 'assistant':
        this.endResponse(message);
        return true;
      case 'toolResult': {
        const skipped = this.tools.message(message);
        // The five-event loop skips calls only when the run is over: cancelled, unless it hit the token limit.
        if (skipped && !this.isMarked) this.lane.run.endsAs ??= aborted;
        return true;
      }
      default:
        return false;
    }
  }

  private readInput({ role, content: wire, timestamp, ...others }: UserMessage | SystemMessage): void {
    this.stream.at = timestamp;
    // Without markers each user message starts a run, and one that was still owed a reply died silently.
    const prompted = this.seen.inputs > 0 || this.lane.open?.state.steps !== 0;
    const run = role === 'user' && !this.isMarked && prompted ? this.startRun() : (this.lane.open ?? this.startRun());
    if (role === 'user') this.seen.inputs++;
    if (!run.state.responding) run.endStep();
    const plain = typeof wire === 'string';
    const { content, blocks } = plain ? { content: textContent(wire), blocks: undefined } : readBlocks(wire, 'pi');
    run.emit({ type: 'input', role, content, fields: { message: unlessEmpty(others), blocks }, form: { plain } });
  }

  private endResponse(message: AssistantMessage): void {
    const run = this.begin();
    const ending = this.response.end(message);
    this.tools.reset();
    this.seen.ending = ending;
    if (this.isMarked) return;
    const callsTools = message.content.some(({ type }) => type === 'toolCall');
    if (ending !== completed || !callsTools) this.lane.end(ending);
    // The five-event loop stops at the token limit, once it has failed the calls; pi itself carries on.
    else if (message.stopReason === 'length') run.endsAs = completed;
  }

  private endTurn({ message, toolResults }: EventOf<'turn_end'>): void {
    const run = this.lane.open;
    if (!run) return;
    this.marked = run;
    if (message.role === 'assistant' && (run.state.responding || !run.state.step)) this.endResponse(message);
    this.tools.endTurn(toolResults);
    // Only `agent_end` says whether a failed attempt will be tried again.
    if (run.state.step?.response?.stop !== 'error') run.endStep();
  }

  private endAttempt({ messages, willRetry }: EventOf<'agent_end'>): void {
    const last = messages.findLast((message) => message.role === 'assistant');
    const ending = last ? endingOf(last) : (this.seen.ending ?? completed);
    if (!this.lane.open && this.seen.ending) return this.lane.end(ending);
    const run = this.begin();
    this.marked = run;
    if (this.seen.ending === undefined && !run.state.step) this.readUnseen(messages);
    // When its loop throws, pi 0.73 sends the failed message here and nowhere else.
    else if (last && (run.state.responding || this.seen.ending?.outcome !== ending.outcome)) this.endUnseen(last, run);
    run.endStep({ abandoned: willRetry || undefined });
    if (willRetry === undefined) return this.lane.end(ending);
    // In a coding session `agent_settled` is the end. Older ones never send it, and end when their stream does.
    run.emit({ type: 'echo', form: { marker: 'agent_end', willRetry } });
    run.endsAs = ending;
    this.verdict = ending;
    if (willRetry) this.expectRetry();
  }

  private readUnseen(messages: readonly Message[]): void {
    const prompted = this.seen.inputs > 0;
    for (const message of messages) {
      if (!prompted || (message.role !== 'user' && message.role !== 'system')) this.endMessage(message);
    }
  }

  private endUnseen(message: AssistantMessage, run: RunWriter): void {
    if (endingOf(message) !== completed || !run.state.responding) this.response.start(message);
    this.endResponse(message);
  }

  private settle(event: EventOf<'agent_settled'>): void {
    const run = this.lane.open;
    this.retrying = false;
    this.flush();
    const ending = event.aborted ? aborted : (this.verdict ?? run?.endsAs);
    if (run && ending) this.lane.end(ending);
    else run?.leave();
    // Only a run with `agent_end` is given its `agent_settled` again by the encoder.
    if (!run || !this.verdict) this.lane.native(event);
    this.verdict = undefined;
  }
}
