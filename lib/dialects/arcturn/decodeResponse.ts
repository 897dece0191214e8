import {
  confirmMessage,
  type Decoding,
  type Ending,
  type FinalBlock,
  failed,
  formOf,
  type Lane,
  type StopReason,
  type Table,
  type Usage,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import type { AIError, AssistantContent, AssistantMessage, StreamEvent, Usage as WireUsage } from './schema.js';

const stops = new Map<string, StopReason>([
  ['endTurn', 'end'],
  ['toolCalls', 'tool-use'],
  ['maxTokens', 'length'],
  ['refusal', 'refusal'],
  ['pauseTurn', 'pause'],
  ['aborted', 'aborted'],
  ['error', 'error'],
]);

/** Reads one agent's model calls: the stream events, and the message that ends each. */
export class ResponseReader {
  /** The code of the latest response's failure, which `runEnd` does not repeat. */
  errorCode: string | undefined;
  private terminal: { message: AssistantMessage; error?: AIError } | undefined;
  private readonly lane: Lane;
  private readonly stream: Decoding;

  readonly on: Table<StreamEvent, 'type'> = {
    start: ({ model }) => {
      this.flush();
      this.lane.begin().startStep({ model: unlessUnknown(model), form: { streamed: true } });
    },
    textStart: ({ blockIndex }) => this.lane.run.parts.open(blockIndex, 'text', { form: { blockIndex } }),
    thinkingStart: ({ blockIndex }) => this.lane.run.parts.open(blockIndex, 'reasoning', { form: { blockIndex } }),
    textDelta: ({ blockIndex, delta }) => this.lane.run.parts.append(blockIndex, 'text', delta),
    thinkingDelta: ({ blockIndex, delta }) => this.lane.run.parts.append(blockIndex, 'reasoning', delta),
    toolCallStart: ({ blockIndex, id, name }) =>
      this.lane.run.calls.open(blockIndex, { id, name, form: { blockIndex } }),
    toolCallDelta: ({ blockIndex, argumentsDelta }) => this.lane.run.calls.append(blockIndex, argumentsDelta),
    toolCallEnd: (event) => this.lane.run.calls.request(readCall(event).call, event.blockIndex),
    blockEnd: ({ blockIndex }) => {
      this.lane.open?.parts.close(blockIndex);
      this.lane.open?.calls.close(blockIndex);
    },
    usage: ({ usage }) => {
      if (!this.lane.run.state.step) this.lane.run.startStep();
      this.lane.run.usageSoFar({ usage: readUsage(usage).usage });
    },
    end: ({ message }) => this.hold(message),
    error: ({ message, error }) => this.hold(message, error),
  };

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
  }

  /** Ends the response with its authoritative message. */
  end(message: AssistantMessage): void {
    const { role, content, model, usage, stopReason, errorMessage, timestamp, ...others } = message;
    const run = this.lane.begin();
    const { terminal } = this;
    const { kind, message: stated, ...errorDetails } = terminal?.error ?? {};
    this.terminal = undefined;
    this.errorCode = unlessUnknown(kind);
    this.stream.at = timestamp;

    const said = errorMessage ?? stated;
    const failure: Ending | undefined = said === undefined ? undefined : failed(said, this.errorCode);
    const stop = failure?.outcome === 'truncated' ? 'truncated' : stops.get(stopReason);
    const isFirstCopy = !run.state.responding;
    run.respond({ model: unlessUnknown(model) });
    // A refusal's calls are stripped from this copy only, and may not have been streamed.
    if (terminal && stop === 'refusal') confirmMessage(run, terminal.message.content.map(readBlock), stop);
    const layout = confirmMessage(run, content.map(readBlock), stop);
    const spent = readUsage(usage);
    run.usageSoFar({ usage: spent.usage });
    const unterminated = !terminal && !isFirstCopy && formOf(run.state.step?.start).streamed;
    run.endResponse({
      model: unlessUnknown(model),
      stop,
      rawStop: stop ? undefined : stopReason,
      error: failure?.error,
      fields: { ...layout.fields, message: unlessEmpty(others), usage: spent.others, error: unlessEmpty(errorDetails) },
      form: { ...layout.form, terminal: unterminated ? 'none' : terminal && (terminal.error ? 'error' : 'end') },
    });
  }

  /** Ends a response whose `messageEnd` never came, with the copy that the stream ended on. */
  flush(): void {
    if (this.terminal) this.end(this.terminal.message);
  }

  private hold(message: AssistantMessage, error?: AIError): void {
    this.terminal = this.stream.copy({ message, error });
  }
}

export function readUsage(wire: WireUsage) {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, thinkingTokens, costUsd, ...others } = wire;
  const usage: Usage = {
    input: inputTokens + cacheReadTokens + cacheWriteTokens,
    output: outputTokens,
    cacheRead: cacheReadTokens || undefined,
    cacheWrite: cacheWriteTokens || undefined,
    reasoning: thinkingTokens,
    costUsd,
  };
  return { usage, others: unlessEmpty(others) };
}

function readCall(block: Omit<Extract<AssistantContent, { type: 'toolCall' }>, 'type'> & { type: string }) {
  const { type, id, name, arguments: args, signature, malformedArguments: malformed, ...fields } = block;
  return { call: { id, name, args, signature, malformed }, fields };
}

function readBlock(block: AssistantContent): FinalBlock {
  switch (block.type) {
    case 'text': {
      const { type, text, ...fields } = block;
      return { kind: 'text', text, fields };
    }
    case 'thinking': {
      const { type, thinking, signature, ...fields } = block;
      return { kind: 'reasoning', text: thinking, signature, fields };
    }
    case 'toolCall':
      return { kind: 'call', ...readCall(block) };
    default:
      // Compaction and server-tool blocks are replayed to the provider verbatim, and are not ours to interpret.
      return { kind: 'opaque', fields: block };
  }
}
