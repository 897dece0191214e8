import {
  aborted,
  completed,
  confirmMessage,
  type Decoding,
  type Ending,
  type FinalBlock,
  failed,
  ignore,
  isJsonObject,
  type Lane,
  type StopReason,
  type Table,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import type { AssistantMessage, AssistantMessageEvent, ToolCall, Usage } from './schema.js';
import { rawStops } from './stops.js';

const stops = new Map<string, StopReason>([
  ['stop', 'end'],
  ['toolUse', 'tool-use'],
  ['length', 'length'],
  ['deferred', 'pause'],
  ['error', 'error'],
  ['aborted', 'aborted'],
]);

/** Reads assistant messages: a draft, its updates, and the message that replaces it. */
export class ResponseReader {
  /**
   * What `message_start` held, until an update comes. A draft can run ahead of its deltas, so this counts only
   * for a reply that has none and is cut off before `message_end`.
   */
  private unstreamed: AssistantMessage['content'] | undefined;
  private readonly lane: Lane;
  private readonly stream: Decoding;

  readonly on: Table<AssistantMessageEvent, 'type'> = {
    text_start: ({ contentIndex }) => this.updated().parts.open(contentIndex, 'text'),
    text_delta: ({ contentIndex, delta }) => this.updated().parts.append(contentIndex, 'text', delta),
    text_end: ({ contentIndex, content }) => this.updated().parts.close(contentIndex, { kind: 'text', text: content }),
    thinking_start: ({ contentIndex }) => this.updated().parts.open(contentIndex, 'reasoning'),
    thinking_delta: ({ contentIndex, delta }) => this.updated().parts.append(contentIndex, 'reasoning', delta),
    thinking_end: ({ contentIndex, content: text }) =>
      this.updated().parts.close(contentIndex, { kind: 'reasoning', text }),
    toolcall_start: (event) => this.updated().calls.open(event.contentIndex, startingCall(event)),
    toolcall_delta: ({ contentIndex, delta }) => this.updated().calls.append(contentIndex, delta),
    toolcall_end: ({ contentIndex, toolCall }) => {
      const { calls } = this.updated();
      calls.request(readCall(toolCall, calls.streamed(contentIndex)).call, contentIndex);
    },
    // An agent turns these three into `message_start` and `message_end`.
    start: ignore,
    done: ignore,
    error: ignore,
  };

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
  }

  start(draft: AssistantMessage): void {
    const { run } = this.lane;
    // When pi's loop throws it makes up a failed message, and leaves the draft before it unclosed.
    if (run.state.responding) this.abandonDraft(draft);
    this.stream.at = draft.timestamp;
    const { names, others } = describe(draft);
    run.startStep({ ...names, fields: { message: others } });
    this.unstreamed = draft.content.length > 0 ? this.stream.copy(draft.content) : undefined;
  }

  /** Ends the response, and returns how the run ends if this is its last message. */
  end(message: AssistantMessage): Ending {
    const { run } = this.lane;
    const { content, stopReason, rawStopReason, errorMessage } = message;
    const { names, others } = describe(message);
    const ending = endingOf(message);
    const named = stopReason === 'stop' || stopReason === 'toolUse' ? rawStops.get(rawStopReason) : undefined;
    const stop = ending.outcome === 'truncated' ? 'truncated' : (named ?? stops.get(stopReason));
    this.unstreamed = undefined;
    this.stream.at = message.timestamp;
    run.respond(names);
    const layout = confirmMessage(run, content.map(readBlock), stop);
    const { usage, cost, counts } = readUsage(message.usage);
    run.emit({ type: 'usage', usage });
    run.endResponse({
      ...names,
      stop,
      rawStop: named ? undefined : (rawStopReason ?? (stop ? undefined : stopReason)),
      error: errorMessage === undefined || stop === 'truncated' ? undefined : { message: errorMessage },
      fields: { ...layout.fields, message: others, cost, usage: counts },
      form: { ...layout.form, deferred: stopReason === 'deferred' || undefined },
    });
    return ending;
  }

  flush(): void {
    const { unstreamed, lane } = this;
    this.unstreamed = undefined;
    if (unstreamed && lane.open?.state.responding) confirmMessage(lane.open, unstreamed.map(readBlock), 'truncated');
  }

  private abandonDraft(next: AssistantMessage): void {
    const { outcome } = endingOf(next);
    this.flush();
    this.lane.run.endResponse({ stop: outcome === 'completed' ? 'truncated' : outcome });
  }

  private updated() {
    this.unstreamed = undefined;
    return this.lane.run;
  }
}

export function endingOf({ stopReason, errorMessage }: AssistantMessage): Ending {
  return stopReason === 'error' ? failed(errorMessage) : stopReason === 'aborted' ? aborted : completed;
}

/** In process, a starting call is named only in the snapshot, which is not validated. */
function startingCall(event: Extract<AssistantMessageEvent, { type: 'toolcall_start' }>) {
  const content: unknown = event.partial?.content;
  const block: unknown = Array.isArray(content) ? content[event.contentIndex] : undefined;
  const { id = event.id, name = event.toolName } = isJsonObject(block) ? block : {};
  return { id: typeof id === 'string' ? id : undefined, name: typeof name === 'string' ? name : undefined };
}

function describe(message: AssistantMessage) {
  const { role, content, api, provider, model, usage, stopReason, rawStopReason, errorMessage, timestamp, ...rest } =
    message;
  return {
    names: { model: unlessUnknown(model), provider: unlessUnknown(provider) },
    others: unlessEmpty({ api: unlessUnknown(api), ...rest }),
  };
}

function readUsage({ input, output, cacheRead, cacheWrite, reasoning, totalTokens, cost, ...others }: Usage) {
  const { total, ...breakdown } = cost;
  const prompt = input + cacheRead + cacheWrite;
  const stated = Object.entries(breakdown).filter(([, amount]) => amount !== 0);
  return {
    usage: {
      input: prompt,
      output,
      cacheRead: cacheRead || undefined,
      cacheWrite: cacheWrite || undefined,
      reasoning,
      costUsd: total || undefined,
    },
    cost: unlessEmpty(Object.fromEntries(stated)),
    counts: unlessEmpty({ ...others, totalTokens: totalTokens === prompt + output ? undefined : totalTokens }),
  };
}

function readCall(block: ToolCall, streamed = '') {
  const { type, id, name, arguments: args, thoughtSignature: signature, ...fields } = block;
  const malformed = block.argumentsError === undefined ? undefined : streamed;
  return { call: { id, name, args, signature, malformed }, fields };
}

function readBlock(block: AssistantMessage['content'][number]): FinalBlock {
  switch (block.type) {
    case 'text': {
      const { type, text, textSignature: signature, ...fields } = block;
      return { kind: 'text', text, signature, fields };
    }
    case 'thinking': {
      const { type, thinking: text, thinkingSignature: signature, redacted, ...fields } = block;
      return { kind: 'reasoning', text, signature, redacted, fields };
    }
    case 'toolCall':
      return { kind: 'call', ...readCall(block) };
    default:
      return { kind: 'opaque', fields: block };
  }
}
