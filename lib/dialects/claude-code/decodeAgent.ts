import { kindOf, MessageReader, textIn } from '../../formats/anthropic/messageReader.js';
import type { ContentBlock, Message, StreamEvent, ToolUse } from '../../formats/anthropic/schema.js';
import { readCall, readStop } from '../../formats/anthropic/values.js';
import { failedBy } from '../../formats/providerError.js';
import { type Decoding, dispatch, type Ending, type Lane, type Part } from '../../kit.js';
import type { Line } from './schema.js';

/**
 * Reads the model's messages for the main agent or for one sub-agent. A message comes as a line for each block,
 * and with partial messages each block has been streamed before its line.
 */
export class AgentReader {
  readonly lane: Lane;
  /** Whether the run has any text, which its result would only repeat. */
  spoke = false;
  private readonly message: MessageReader;
  /** Whether a message is streaming, and will mark its own end. */
  private streaming = false;
  /** The latest message's streamed blocks that no line has confirmed yet, by their type. */
  private readonly unconfirmed = new Map<string, Set<Part | ContentBlock>>();

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.message = new MessageReader(lane, stream);
  }

  readEvent(event: StreamEvent): void {
    const { message } = this;
    if (event.type === 'message_start') {
      this.leaveMessage();
      this.streaming = true;
      // Any content in it comes again as lines.
      return message.begin(event.message);
    }
    if (event.type === 'error') return this.abandon(failedBy(event.error));
    dispatch(message.on, event.type, event);
    if (event.type === 'content_block_delta') this.spoke ||= event.delta.type === 'text_delta';
    else if (event.type === 'content_block_start') this.expect(event.index, event.content_block);
    else if (event.type === 'message_stop') this.streaming = false;
  }

  readLine({ message, aborted, supersedes }: Line<'assistant'>): void {
    const reader = this.message;
    // A stream that was joined late has not said which message it is.
    const isSame = message.id ? message.id === reader.id || (!reader.id && this.unconfirmed.size > 0) : this.streaming;
    if (!isSame) {
      this.leaveMessage(!!supersedes?.length);
      reader.begin(message);
    }
    for (const block of message.content ?? []) this.confirm(block, !!aborted);
    this.noteStop(message);
  }

  noteStop(message: Message): void {
    if (message.stop_reason && !this.streaming) this.message.stopping = readStop({ stop_reason: message.stop_reason });
  }

  /** Ends a response that has no events to end it. Its tools are running, or its turn is over. */
  settle(): void {
    if (!this.streaming) this.message.end();
  }

  /** Closes an attempt that was broken off, and will be made again. */
  abandon(ending?: Ending): void {
    if (!this.streaming) return;
    this.streaming = false;
    this.lane.open?.endResponse({ stop: 'error', error: ending?.error });
    this.lane.open?.endStep({ abandoned: true });
  }

  private leaveMessage(superseded = false): void {
    if (!this.message.stopping) this.abandon();
    this.streaming = false;
    this.unconfirmed.clear();
    this.message.end();
    if (superseded) this.lane.open?.endStep({ abandoned: true });
  }

  private expect(index: number, block: ContentBlock): void {
    const waiting = this.unconfirmed.get(block.type) ?? new Set();
    const isPart = block.type === 'text' || block.type === 'thinking';
    this.unconfirmed.set(block.type, waiting.add((isPart && this.lane.run.parts.at(index)) || { ...block }));
  }

  private confirm(block: ContentBlock, aborted: boolean): void {
    const waiting = this.unconfirmed.get(block.type);
    if (block.type === 'tool_use' || block.type === 'server_tool_use' || block.type === 'mcp_tool_use') {
      return this.confirmCall(block, aborted);
    }
    if (block.type !== 'text' && block.type !== 'thinking') {
      const [first] = waiting ?? [];
      return first ? void waiting?.delete(first) : this.message.whole(block);
    }
    this.spoke ||= block.type === 'text' && textIn(block) !== '';
    // A block that is blank, or was broken off, gets no line of its own.
    for (const part of waiting ?? []) {
      waiting?.delete(part);
      if (!('kind' in part) || (!part.open && waiting?.size && !isStartOf(part, textIn(block)))) continue;
      return this.message.fill(part, block);
    }
    if (aborted) this.message.fill(this.lane.run.parts.whole(kindOf(block), ''), block);
    else this.message.whole(block);
  }

  private confirmCall(block: ToolUse, aborted: boolean): void {
    const { calls } = this.lane.run;
    const call = calls.find(block.id);
    if (call?.streaming && !aborted) calls.complete(call, { ...readCall(block), args: block.input ?? {} });
    if (call || calls.named(block.id).length > 0) return;
    if (!aborted) return this.message.whole(block);
    calls.open(block.id, readCall(block));
    calls.cut(block.id);
  }
}

function isStartOf({ text }: Part, whole: string): boolean {
  return text === '' ? whole === '' : whole.startsWith(text);
}
