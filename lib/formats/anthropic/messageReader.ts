import {
  type Decoding,
  ignore,
  isJsonObject,
  type Lane,
  type Part,
  type PartKind,
  sameJson,
  type Table,
} from '../../kit.js';
import { cutCalls, signedPart, stopResponse } from '../response.js';
import type { ContentBlock, EventOf, Message, StreamEvent, ToolUse } from './schema.js';
import { cite, readCall, readServerResult, readStop } from './values.js';

/** What a message's own events mean. Where a message begins a run, and what an error ends, is for its dialect to say. */
type InnerEvent = Exclude<StreamEvent, { type: 'message_start' | 'error' }>;

/** Reads the messages of one agent, streamed or whole. */
export class MessageReader {
  /** The id of the latest message. */
  id: string | undefined;
  /** Why that message stopped, once it has said. */
  stopping: ReturnType<typeof readStop> | undefined;
  private model: string | undefined;
  /**
   * The blocks inside `message_start`. The SDK's `stream()` adds later blocks to that very object, so they count only
   * if the next event does not start them again.
   */
  private opening: ContentBlock[] = [];
  /** The calls that began with their arguments already in place, by index. */
  private readonly prefilled = new Map<number, ToolUse>();
  /** A call that was closed with its arguments unfinished or empty. Only the stop reason tells whether it was cut. */
  private doubtful: number | undefined;
  private readonly lane: Lane;
  private readonly stream: Decoding;

  readonly on: Table<InnerEvent, 'type'> = {
    content_block_start: ({ index, content_block }) => {
      if (index < this.opening.length) this.opening.length = Math.max(0, Math.floor(index));
      this.catchUp();
      this.startBlock(index, content_block);
    },
    content_block_delta: (event) => this.grow(event),
    content_block_stop: (event) => this.stopBlock(event),
    message_delta: ({ delta }) => {
      if (delta.stop_reason) this.stopping = this.stream.copy(readStop(delta));
    },
    message_stop: () => this.end(),
    ping: ignore, // A keep-alive.
  };

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
  }

  /** Begins a message, and a step for it. Its content is not read. */
  begin(message: Message): void {
    this.id = message.id ?? undefined;
    this.model = undefined;
    this.stopping = message.stop_reason ? this.stream.copy(readStop(message)) : undefined;
    this.opening = [];
    this.doubtful = undefined;
    this.prefilled.clear();
    this.lane.run.startStep({ model: message.model || undefined });
  }

  /** Begins a message whose blocks will stream. */
  start(message: Message): void {
    this.begin(message);
    this.opening = this.stream.copy(message.content ?? []);
  }

  end(): void {
    const stop = this.stopping?.stop;
    if (stop === 'length' || stop === 'refusal' || stop === 'error') this.doubtful = undefined;
    this.catchUp();
    const run = this.lane.open;
    if (!run) return;
    if (stop === 'refusal') cutCalls(run);
    stopResponse(run, { ...this.stopping, model: this.model });
  }

  /** Writes the blocks that came inside `message_start`, if they are still held. */
  flush(): void {
    for (const block of this.opening.splice(0)) this.whole(block);
  }

  /** Writes a block that arrived in one piece. */
  whole(block: ContentBlock): void {
    const { run } = this.lane;
    switch (block.type) {
      case 'text':
      case 'thinking': {
        const part = run.parts.whole(kindOf(block), '');
        this.fill(part, block);
        return run.parts.end(part);
      }
      case 'redacted_thinking':
        return signedPart(run, 'reasoning', block.data, { redacted: true });
      case 'tool_use':
      case 'server_tool_use':
      case 'mcp_tool_use':
        return void run.calls.request({ ...readCall(block), args: block.input ?? {} });
      default:
        this.other(block);
    }
  }

  /** Adds what a block holds beyond what its part has already. */
  fill(part: Part, block: Extract<ContentBlock, { type: 'text' | 'thinking' }>): void {
    const { run } = this.lane;
    const isNew = part.text === '';
    run.parts.confirm(part, textIn(block));
    if (block.type === 'thinking') this.sign(part, block.signature);
    else if (isNew) for (const citation of block.citations ?? []) cite(run, citation);
  }

  private catchUp(): void {
    this.flush();
    if (this.doubtful !== undefined) this.lane.open?.calls.close(this.doubtful);
    this.doubtful = undefined;
  }

  private startBlock(index: number, block: ContentBlock): void {
    const { run } = this.lane;
    switch (block.type) {
      case 'text':
      case 'thinking':
        return this.fill(run.parts.open(index, kindOf(block)), block);
      case 'tool_use':
      case 'server_tool_use':
      case 'mcp_tool_use':
        run.calls.open(index, readCall(block));
        // Usually the input is a placeholder. A call made from the provider's own code has it whole.
        if (sameJson(this.stream.copy(block.input ?? {}), {})) this.prefilled.delete(index);
        else this.prefilled.set(index, this.stream.copy(block));
        return;
      default:
        this.whole(block);
    }
  }

  private grow(event: EventOf<'content_block_delta'>): void {
    const { index, delta } = event;
    if (this.opening.length > 0) this.flush();
    const { run } = this.lane;
    switch (delta.type) {
      case 'text_delta':
        return run.parts.append(index, 'text', delta.text);
      case 'thinking_delta':
        return run.parts.append(index, 'reasoning', delta.thinking);
      case 'input_json_delta':
        return run.calls.append(index, delta.partial_json);
      case 'signature_delta':
        return this.sign(run.parts.at(index) ?? run.parts.open(index, 'reasoning'), delta.signature);
      case 'citations_delta':
        return cite(run, delta.citation);
      default:
        this.lane.native({ type: event.type, index, delta });
    }
  }

  private stopBlock({ index, incomplete }: EventOf<'content_block_stop'>): void {
    this.catchUp();
    const run = this.lane.open;
    if (!run) return;
    const part = run.parts.at(index);
    if (incomplete && part?.open) run.emit({ type: `${part.kind}.end`, id: part.id, cut: true });
    else run.parts.close(index);

    const call = run.calls.identify(index);
    const prefilled = this.prefilled.get(index);
    this.prefilled.delete(index);
    if (!call?.streaming) return;
    if (incomplete) run.calls.cut(index);
    else if (prefilled && call.input === '')
      run.calls.request({ ...readCall(prefilled), args: prefilled.input ?? {} }, index);
    else if (call.input !== '' && isJsonObject(call.parsed)) run.calls.close(index);
    else this.doubtful = index;
  }

  private sign(part: Part, signature: string | null | undefined): void {
    if (!signature || signature === part.signature) return;
    this.lane.run.emit({ type: 'signature', of: part.kind, id: part.id, signature });
  }

  private other(block: ContentBlock): void {
    const { run } = this.lane;
    if (block.type === 'fallback') this.model = block.to.model;
    // A result whose call was made in a response that is not in this stream has nothing to belong to.
    const call = 'tool_use_id' in block ? run.calls.find(block.tool_use_id) : undefined;
    if (call && 'tool_use_id' in block) {
      run.emit({ type: 'tool.result', id: call.id, ...readServerResult(block, this.stream.dialect.id) });
    } else this.lane.native(block);
  }
}

export function kindOf({ type }: { type: 'text' | 'thinking' }): PartKind {
  return type === 'text' ? 'text' : 'reasoning';
}

export function textIn(block: Extract<ContentBlock, { type: 'text' | 'thinking' }>): string {
  return (block.type === 'text' ? block.text : block.thinking) ?? '';
}
