import { readCarried, replay } from '../../formats/carried.js';
import { signedPart, stopResponse } from '../../formats/response.js';
import {
  aborted,
  completed,
  type Decoding,
  type Ending,
  type JsonObject,
  type Lane,
  type Notes,
  type Part,
  type PartKind,
  type RunWriter,
  type StopReason,
  unlessUnknown,
} from '../../kit.js';
import type { ToolReader } from './decodeTools.js';
import type { ContentBlock, Message } from './schema.js';
import { readContent, readUsage } from './values.js';

type Chunk = Message<'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk'>['params']['update'];

const stops = new Map<unknown, StopReason>([
  ['end_turn', 'end'],
  ['max_tokens', 'length'],
  ['refusal', 'refusal'],
]);

/** Reads the turns of one session. Nothing marks where a turn starts: its first content does. */
export class SessionReader {
  readonly lane: Lane;
  id: string | undefined;
  /** Whether any turn has had its response. */
  private hasEnded = false;
  /** Whether the latest turn was cancelled. Updates may still follow its response. */
  private cancelled = false;
  private messageId: string | undefined;
  /** The latest part of each message of the turn, for a signature. */
  private readonly parts = new Map<string, Part>();
  /** The user's message that is coming in chunks. */
  private said: { readonly messageId: string | undefined; readonly blocks: ContentBlock[] } | undefined;
  private readonly carriedIn = new Map<string, RunWriter>();
  private readonly stream: Decoding;
  private readonly tools: ToolReader;
  private readonly isChild: boolean;

  constructor(lane: Lane, stream: Decoding, tools: ToolReader, isChild = false) {
    this.lane = lane;
    this.stream = stream;
    this.tools = tools;
    this.isChild = isChild;
  }

  /** The run that the agent's content belongs to. */
  get turn(): RunWriter {
    if (this.said) this.flush();
    const { open } = this.lane;
    if (open && (!open.endsAs || this.isChild)) return open;
    return this.cancelled ? this.lane.run : this.start();
  }

  /** The run that the update of a call belongs to. It may trail the response of its turn. */
  get turnOrTrail(): RunWriter {
    this.flush();
    return this.hasEnded ? this.lane.run : this.turn;
  }

  start(): RunWriter {
    this.leave();
    this.cancelled = false;
    this.parts.clear();
    const run = this.lane.start({ session: unlessUnknown(this.id), form: { child: this.isChild || undefined } });
    // A child session need not say that it is idle before its parent's turn ends.
    if (this.isChild) run.endsAs = completed;
    return run;
  }

  say(kind: PartKind, { content, messageId: given }: Chunk): boolean {
    if (content.type !== 'text') return kind === 'text' && this.attach(content);
    if (content.text === '') return true;
    const { parts } = this.turn;
    const messageId = given ?? undefined;
    if (messageId !== this.messageId) parts.pause();
    this.messageId = messageId;
    const part = parts.say(kind, content.text, this.partNotes);
    if (part && messageId !== undefined && part.buffer.length === content.text.length) this.parts.set(messageId, part);
    return true;
  }

  hear({ content, messageId }: Chunk): void {
    if (this.said?.messageId !== (messageId ?? undefined)) this.flush();
    this.stream.lifecycle.count('held', 1);
    this.said ??= { messageId: messageId ?? undefined, blocks: [] };
    const { blocks } = this.said;
    const last = blocks.at(-1);
    if (last?.type === 'text' && content.type === 'text') {
      this.stream.lifecycle.count('held', -1);
      last.text += content.text;
    } else blocks.push(this.stream.copy(content));
  }

  /** Passes on the user's message, which is over when anything else comes. */
  flush(): void {
    const { said } = this;
    if (!said) return;
    this.said = undefined;
    this.stream.lifecycle.count('held', -said.blocks.length);
    const { content, blocks } = readContent(said.blocks);
    const run = this.turn;
    run.parts.pause();
    run.emit({
      type: 'input',
      role: 'user',
      content,
      fields: { blocks },
      form: { chunked: true, messageId: said.messageId },
    });
  }

  /** Reads a run event that travelled in `_meta`. Returns whether it was one. */
  carried(value: JsonObject): boolean {
    const event = readCarried(value.type, value);
    if (!event) return false;
    if (event.type === 'state' || event.type === 'notice' || event.type === 'custom') {
      this.lane.emit(event);
      return true;
    }
    const run = this.turn;
    this.carriedIn.set(event.type, run);
    if (event.type === 'response.end' || event.type === 'step.end') this.tools.settle(run, false);
    if (event.type === 'response.end' || (event.type === 'step.end' && !run.state.step)) run.respond();
    if (event.type !== 'signature' || event.of === 'call') replay(run, event);
    else {
      const part = this.parts.get(event.id);
      if (part && run.state.responding?.blocks[part.index] === part) run.emit({ ...event, id: part.id });
      else signedPart(run, event.of, event.signature, { redacted: event.redacted || undefined });
    }
    return true;
  }

  respond({ id, result: { stopReason, usage, _meta } }: Message<'prompt response'>): void {
    const run = this.ending();
    if (usage && this.carriedIn.get('usage') !== run) {
      run.emit({ type: 'usage', usage: readUsage(usage), form: { listed: true } });
    }
    const ending = stopReason === 'cancelled' ? aborted : completed;
    this.tools.settle(run, ending === aborted || stopReason === 'max_tokens');
    if (ending === completed) {
      if (stopReason !== 'end_turn' && this.carriedIn.get('response.end') !== run) run.respond();
      const stop = stops.get(stopReason);
      stopResponse(run, { stop, rawStop: stop ? undefined : stopReason, form: { listed: true } });
    }
    this.end(ending, { fields: { _meta: _meta ?? undefined }, form: { id, stopReason } });
  }

  end(ending: Ending, notes?: Notes): void {
    this.tools.settle(this.ending(), ending !== completed);
    this.lane.end(ending, notes);
    this.cancelled = ending === aborted;
    this.hasEnded = true;
    this.carriedIn.clear();
  }

  /** Writes what is held back for a turn that gets no response. */
  leave(): void {
    this.flush();
    if (this.lane.open) this.tools.settle(this.lane.open, true);
  }

  /** The run that a response ends. One that seemed to trail a cancelled turn was a turn of its own. */
  private ending(): RunWriter {
    this.flush();
    return this.lane.open ? this.lane.begin() : this.start();
  }

  private readonly partNotes = (): Notes => ({ form: { messageId: this.messageId ?? null } });

  private attach(block: ContentBlock): boolean {
    if (block.type !== 'image' && block.type !== 'resource_link') return false;
    const run = this.turn;
    run.parts.pause();
    if (block.type === 'image') {
      run.emit({ type: 'file', url: `data:${block.mimeType};base64,${block.data}`, mimeType: block.mimeType });
    } else {
      const { uri: url, name, title, mimeType } = block;
      const named = name === url ? undefined : name;
      run.emit(
        mimeType ? { type: 'file', url, mimeType, name: named } : { type: 'source', url, title: title ?? named },
      );
    }
    return true;
  }
}
