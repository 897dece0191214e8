import {
  type Block,
  type Call,
  fieldsOf,
  formOf,
  ignore,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  unknownName,
} from '../../kit.js';
import type { AgentEvent, StreamEvent } from './schema.js';
import { errorKind, textIn, writeCall, writeMessage, writeUsage } from './values.js';

/** The agent that a part of the encoder writes for. */
export interface Speaker {
  readonly run: RunState;
  write(event: AgentEvent): void;
  idOf(call: Call): string;
  timeOf(event: { readonly at?: number }): number;
}

/** Writes one agent's model calls: the stream events, and the message that ends each. */
export class ResponseWriter {
  /** The text of the latest response that had any. */
  lastText = '';
  /** The code of the latest response's failure, if arcturn had a kind for it. */
  errorCode: string | undefined;
  private indexes: number[] = [];
  private readonly agent: Speaker;
  private readonly model: string;

  readonly rows = {
    'text.start': (_, part) => this.stream({ type: 'textStart', blockIndex: this.indexOf(part) }),
    'text.delta': ({ text }, part) => this.stream({ type: 'textDelta', blockIndex: this.indexOf(part), delta: text }),
    'text.end': ({ cut }, part) => cut || this.endBlock(part),
    'reasoning.start': (_, part) => this.stream({ type: 'thinkingStart', blockIndex: this.indexOf(part) }),
    'reasoning.delta': ({ text }, part) =>
      this.stream({ type: 'thinkingDelta', blockIndex: this.indexOf(part), delta: text }),
    'reasoning.end': ({ cut }, part) => cut || this.endBlock(part),
    signature: ignore, // It shows in the final message.
    'tool.input.start': (_, call) => this.startCall(call),
    'tool.input.delta': ({ text }, call) =>
      this.stream({ type: 'toolCallDelta', blockIndex: this.indexOf(call), argumentsDelta: text }),
    'tool.input.cut': ignore, // A block that is broken off gets no end.
    'tool.call': (event, call) => {
      if (call.start === event) this.startCall(call);
      this.stream({ type: 'toolCallEnd', blockIndex: this.indexOf(call), ...writeCall(call, this.agent.idOf(call)) });
      this.endBlock(call);
    },
    usage: () => {
      const { step } = this.agent.run;
      // Usage that comes after the response has its slot in `turnEnd`.
      if (!step?.response) this.stream({ type: 'usage', usage: writeUsage(step?.usage) });
    },
    'response.end': (event, step) => this.end(event, step),
  } satisfies Partial<RunTable>;

  constructor(agent: Speaker, model = unknownName) {
    this.agent = agent;
    this.model = model;
  }

  start(step: Step): void {
    this.indexes = [];
    this.stream({ type: 'start', model: step.model ?? this.model });
  }

  private stream(event: StreamEvent): void {
    this.agent.write({ type: 'messageStream', event });
  }

  private startCall(call: Call): void {
    this.stream({ type: 'toolCallStart', blockIndex: this.indexOf(call), id: this.agent.idOf(call), name: call.name });
  }

  private endBlock(block: Block): void {
    this.stream({ type: 'blockEnd', blockIndex: this.indexOf(block) });
  }

  private end(response: RunEventOf<'response.end'>, step: Step): void {
    const { agent } = this;
    const context = { model: step.model ?? this.model, timestamp: agent.timeOf(response), idOf: agent.idOf };
    const message = writeMessage(response, step, context);
    const { terminal = message.stopReason === 'error' ? 'error' : 'end' } = formOf(response);
    const kind = terminal === 'error' ? errorKind(response.error?.code) : undefined;
    this.errorCode = kind && response.error?.code;
    if (terminal === 'end') this.stream({ type: 'end', message });
    if (terminal === 'error') {
      const error = { kind: kind ?? 'unknown', message: message.errorMessage ?? '', ...fieldsOf(response, 'error') };
      this.stream({ type: 'error', error, message });
    }
    const { content, stopReason } = message;
    const kept = stopReason === 'refusal' ? content.filter(({ type }) => type !== 'toolCall') : content;
    agent.write({ type: 'messageEnd', message: { ...message, content: kept } });
    this.lastText = textIn(message) || this.lastText;
  }

  /** The source's own index for a block, as long as that keeps the indexes of a message distinct. */
  private indexOf(block: Block): number {
    const known = this.indexes[block.index];
    if (known !== undefined) return known;
    const given = formOf(block.start).blockIndex;
    const next = (this.indexes.at(-1) ?? -1) + 1;
    const index = typeof given === 'number' && given > next ? given : next;
    this.indexes[block.index] = index;
    return index;
  }
}
