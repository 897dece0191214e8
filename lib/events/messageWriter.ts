import { compact } from '../json.js';
import { Follower } from './follower.js';
import { InputQueue } from './inputQueue.js';
import type { AsideType, AssistantMessage, Message, MessagePart } from './message.js';
import { textPartAfter, toolPartAfter } from './messageParts.js';
import type { OpenRun, RunSink } from './openRun.js';
import type { RunEvent, RunEventOf } from './schema.js';
import { type Block, Call, Part } from './state.js';
import { addUsage } from './usage.js';

/** An assistant message that events can still change. */
interface Draft {
  readonly position: number;
  message: AssistantMessage;
  /** The message when its other fields last changed. V8 copies a copy of a copy several times more slowly. */
  base: AssistantMessage;
}

/** Receives each new version of a message, with the version before it. Positions count from 0, and never change. */
type MessageSink = (message: Message, position: number, earlier?: Message) => void;

/** Turns run events into versions of messages. It keeps only those that can still change. */
export class MessageWriter {
  readonly follower = new Follower((run) => this.sinkFor(run));
  private count = 0;
  private readonly write: MessageSink;
  private readonly places = new WeakMap<Block, { readonly draft: Draft; readonly index: number }>();
  private readonly queued = new InputQueue();

  constructor(write: MessageSink) {
    this.write = write;
  }

  private sinkFor(run: OpenRun | undefined): RunSink {
    /** The message of the run's latest step. */
    let draft: Draft | undefined;
    /** A message of its own that has come since, for something said between steps. */
    let aside: Draft | undefined;
    return (event, subject) => {
      if (subject instanceof Part || subject instanceof Call) return this.writeBlock(event, subject, draft);
      const named = { model: subject?.model, provider: subject?.provider };
      switch (event.type) {
        case 'run.start':
          for (const input of this.queued.take(event)) this.input(input, run);
          return;
        case 'input':
          if (!run?.step) draft = aside = undefined;
          if (!this.queued.offer(event)) this.input(event, run);
          return;
        case 'step.start':
          aside = undefined;
          draft = this.begin(run, { status: 'streaming', ...named, at: event.at });
          return;
        case 'response.end':
          return this.change(draft, { status: 'tools', ...named, stop: event.stop, error: event.error });
        case 'step.end':
          return this.change(draft, { status: 'done', ...named, abandoned: event.abandoned });
        case 'usage':
          if (draft) return this.change(draft, { usage: addUsage(draft.message.usage, event.usage) });
          aside = undefined;
          draft = this.begin(run, { usage: event.usage });
          return;
        case 'plan':
        case 'source':
        case 'file':
        case 'notice':
          aside = this.aside(event, run, run?.step && draft);
          return;
        case 'run.end': {
          const ending = { outcome: event.outcome, error: event.error };
          if (aside ?? draft) this.change(aside ?? draft, ending);
          else if (event.outcome !== 'completed') this.begin(run, ending);
        }
      }
    };
  }

  private input({ role, content, at }: RunEventOf<'input'>, run: OpenRun | undefined): void {
    this.write(compact({ role, ...originOf(run), content, at }), this.count++);
  }

  private aside(event: RunEventOf<AsideType>, run: OpenRun | undefined, draft: Draft | undefined): Draft | undefined {
    const { run: _, extra: __, at, ...part } = event;
    if (!draft) return this.begin(run, { parts: [part], at });
    this.place(draft, draft.message.parts.length, part);
    return undefined;
  }

  private writeBlock(event: RunEvent, block: Block, current: Draft | undefined): void {
    let place = this.places.get(block);
    if (!place) {
      if (!current) return;
      place = { draft: current, index: current.message.parts.length };
      this.places.set(block, place);
    }
    const { draft, index } = place;
    // A block's place only ever holds a part of the block's own kind.
    const earlier = draft.message.parts[index] as never;
    const part = block.kind === 'call' ? toolPartAfter(earlier, event, block) : textPartAfter(earlier, event, block);
    this.place(draft, index, part);
  }

  private begin(run: OpenRun | undefined, fields: Partial<AssistantMessage>): Draft {
    const message = compact<AssistantMessage>({
      role: 'assistant',
      ...originOf(run),
      status: 'done',
      parts: [],
      ...fields,
    });
    const position = this.count++;
    this.write(message, position);
    return { position, message, base: message };
  }

  private place(draft: Draft, index: number, part: MessagePart): void {
    const parts = draft.message.parts.slice();
    parts[index] = part;
    this.replace(draft, { ...draft.base, parts });
  }

  private change(draft: Draft | undefined, fields: Partial<AssistantMessage>): void {
    if (!draft) return;
    draft.base = compact({ ...draft.message, ...compact(fields) });
    this.replace(draft, draft.base);
  }

  private replace(draft: Draft, message: AssistantMessage): void {
    const earlier = draft.message;
    draft.message = message;
    this.write(message, draft.position, earlier);
  }
}

function originOf(run: OpenRun | undefined): Pick<Message, 'run' | 'depth' | 'parent'> {
  return { run: run?.id, depth: run?.depth ?? 0, parent: run?.start.parent };
}
