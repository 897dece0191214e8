import {
  asObject,
  type Block,
  type Call,
  compact,
  type Encoder,
  failureMessage,
  fieldsOf,
  formOf,
  ignore,
  markStatus,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  unknownName,
  writeBlocks,
} from '../../kit.js';
import { errorKind, writeCall, writeMessage, writeUsage } from './encodeMessages.js';
import type { AgentEvent, Message, StreamEvent } from './schema.js';

export interface ArcturnOptions {
  /** The session id of a run whose source names none. The default is `'unknown'`. */
  readonly sessionId?: string;
  /** The model of a step whose source names none. The default is `'unknown'`. */
  readonly model?: string;
}

const todoStatuses = { pending: 'pending', active: 'inProgress', done: 'done' } as const;

export function arcturnEncoder(out: Output<AgentEvent>, options: ArcturnOptions): Encoder {
  const writers = new WeakMap<RunState, AgentWriter>();
  return {
    between: { ...looseRows(out.emit), input: ignore, echo: ignore },
    run(run) {
      const writer = new AgentWriter(run, run.parent && writers.get(run.parent), out, options);
      writers.set(run, writer);
      return writer.rows;
    },
  };
}

function looseRows(write: (event: AgentEvent) => void) {
  return {
    notice: ({ level, text }) => write({ type: 'notice', level, text }),
    // It was an arcturn event when it came, of a known type or a newer one.
    native: ({ event }) => write(event as AgentEvent),
    state: ignore,
    custom: ignore,
  } satisfies Partial<RunTable>;
}

/** Writes one run. A sub-agent's events are wrapped once for each level above it. */
class AgentWriter {
  private readonly run: RunState;
  private readonly parent: AgentWriter | undefined;
  private readonly out: Output<AgentEvent>;
  private readonly options: ArcturnOptions;
  private readonly agentId: string;
  private readonly liveChildren = new Set<string>();
  private readonly wrap: ((event: AgentEvent) => AgentEvent) | undefined;
  private started = false;
  private turnIndex: number | undefined;
  private turns = 0;
  private indexes: number[] = [];
  private lastText = '';
  private errorCode: string | undefined;

  readonly rows: RunTable = {
    ...looseRows((event) => this.write(event)),
    'run.start': ({ task = '' }) => this.parent?.write({ type: 'subagentStart', agentId: this.agentId, task }),
    // The prompt is the only message that an event can carry.
    input: (event) => (event.role === 'user' || event.extra) && this.start(event),
    echo: (event) => {
      const { sessionId, turnIndex } = formOf(event);
      if (sessionId !== undefined) this.start(event);
      if (typeof turnIndex === 'number') this.startTurn(turnIndex);
    },
    'step.start': (_, step) => {
      this.startTurn(this.turns);
      this.indexes = [];
      this.stream({ type: 'start', model: this.modelOf(step) });
    },
    'text.start': (_, part) => this.stream({ type: 'textStart', blockIndex: this.indexOf(part) }),
    'text.delta': ({ text }, part) => this.stream({ type: 'textDelta', blockIndex: this.indexOf(part), delta: text }),
    'text.end': ({ cut }, part) => cut || this.stream({ type: 'blockEnd', blockIndex: this.indexOf(part) }),
    'reasoning.start': (_, part) => this.stream({ type: 'thinkingStart', blockIndex: this.indexOf(part) }),
    'reasoning.delta': ({ text }, part) =>
      this.stream({ type: 'thinkingDelta', blockIndex: this.indexOf(part), delta: text }),
    'reasoning.end': ({ cut }, part) => cut || this.stream({ type: 'blockEnd', blockIndex: this.indexOf(part) }),
    signature: ignore, // It shows in the final message.
    'tool.input.start': (_, call) => this.startCall(call),
    'tool.input.delta': ({ text }, call) =>
      this.stream({ type: 'toolCallDelta', blockIndex: this.indexOf(call), argumentsDelta: text }),
    'tool.input.cut': ignore, // A block that is broken off gets no end.
    'tool.call': (event, call) => {
      if (call.start === event) this.startCall(call);
      this.stream({ type: 'toolCallEnd', blockIndex: this.indexOf(call), ...writeCall(call, this.idOf(call)) });
      this.stream({ type: 'blockEnd', blockIndex: this.indexOf(call) });
    },
    // Usage that comes after the response has its slot in `turnEnd`.
    usage: () => this.run.step?.response || this.stream({ type: 'usage', usage: writeUsage(this.run.step?.usage) }),
    'response.end': (event, step) => this.endResponse(event, step),
    'approval.request': (event, call) => {
      const { id, description = call.name } = event;
      const request = { id, toolName: call.name, toolCallId: this.idOf(call), subject: '', description };
      this.write({ type: 'permissionRequest', request: { ...request, ...fieldsOf(event, 'request') } });
    },
    'approval.decision': (event) => {
      const behavior = event.verdict === 'allow' ? 'allow' : 'deny';
      const message = event.reason ?? (event.verdict === 'cancelled' ? 'The request was never answered.' : undefined);
      const decision = compact({ requestId: event.id, behavior, message, ...fieldsOf(event, 'decision') } as const);
      this.write({ type: 'permissionDecision', decision });
    },
    'tool.start': (_, call) => this.startTool(call),
    'tool.progress': (event, call) => {
      const { text, replace, details } = event;
      if (replace) this.out.repair('progress-repeated', 'Progress that replaces earlier output was appended to it.');
      const update = compact({ text, details: details === undefined ? undefined : asObject(details) });
      this.write({
        type: 'toolUpdate',
        toolCallId: this.idOf(call),
        update: { ...update, ...fieldsOf(event, 'update') },
      });
    },
    'tool.result': (event, call) => this.endTool(event, call),
    'step.end': (_, step) => this.endTurn(step),
    plan: ({ text, items }) => {
      if (text !== undefined) this.write({ type: 'planUpdate', plan: text });
      const todos = items?.map(({ id, text, status }, at) => ({
        id: id ?? `${at + 1}`,
        text,
        status: todoStatuses[status],
      }));
      if (todos) this.write({ type: 'todoUpdate', todos });
    },
    source: ignore,
    file: ignore,
    'run.end': (event) => this.end(event),
  };

  constructor(run: RunState, parent: AgentWriter | undefined, out: Output<AgentEvent>, options: ArcturnOptions) {
    this.run = run;
    this.parent = parent;
    this.out = out;
    this.options = options;
    const { agent = run.id } = run.start;
    const agentId = parent?.liveChildren.has(agent) ? run.id : agent;
    this.agentId = agentId;
    parent?.liveChildren.add(agentId);
    const outer = parent?.wrap ?? ((event: AgentEvent) => event);
    this.wrap = parent && ((event) => outer({ type: 'subagentEvent', agentId, event }));
  }

  private write(event: AgentEvent): void {
    if (!this.started) this.start(undefined);
    this.out.emit(event, this.wrap);
  }

  private stream(event: StreamEvent): void {
    this.write({ type: 'messageStream', event });
  }

  /** `runStart` holds the prompt, so it waits for the run's first input, or for whatever else comes first. */
  private start(given: RunEventOf<'input' | 'echo'> | undefined): void {
    if (this.started) return;
    this.started = true;
    const { start } = this.run;
    const input = given?.type === 'input' ? given : undefined;
    const content = input ? writeBlocks(input) : [];
    const timestamp = this.out.timeOf(given ?? start);
    const said: Message =
      input?.role === 'system'
        ? { role: 'system', content: content.filter((block) => block.type === 'text'), timestamp }
        : { role: 'user', content, timestamp };
    const prompt = { ...said, ...fieldsOf(given, 'message'), ...fieldsOf(given, 'prompt') };
    const { sessionId = start.session ?? this.options.sessionId ?? unknownName } = formOf(given);
    this.write({ type: 'runStart', sessionId: String(sessionId), prompt });
  }

  private startTurn(turnIndex: number): void {
    if (this.turnIndex !== undefined) return;
    this.turnIndex = turnIndex;
    this.turns = turnIndex + 1;
    this.write({ type: 'turnStart', turnIndex });
  }

  private startCall(call: Call): void {
    this.stream({ type: 'toolCallStart', blockIndex: this.indexOf(call), id: this.idOf(call), name: call.name });
  }

  private endResponse(response: RunEventOf<'response.end'>, step: Step): void {
    const context = {
      model: this.modelOf(step),
      timestamp: this.out.timeOf(response),
      idOf: (call: Call) => this.idOf(call),
    };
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
    this.write({ type: 'messageEnd', message: { ...message, content: kept } });
    this.lastText = content.map((block) => (block.type === 'text' ? block.text : '')).join('') || this.lastText;
  }

  private startTool(call: Call): void {
    const input = asObject(call.edited ?? call.args);
    this.write({ type: 'toolStart', toolCallId: this.idOf(call), toolName: call.name, input });
  }

  private endTool(event: RunEventOf<'tool.result'>, call: Call): void {
    if (!call.started) this.startTool(call);
    const toolCallId = this.idOf(call);
    const details = markStatus(event.status, event.details);
    const result = compact({
      role: 'toolResult',
      toolCallId,
      toolName: call.name,
      content: writeBlocks(event),
      isError: event.status !== 'succeeded',
      details: details === undefined ? undefined : asObject(details),
      structuredContent: event.data,
      timestamp: this.out.timeOf(event),
      ...fieldsOf(event, 'message'),
    } as const);
    this.write({ type: 'toolEnd', toolCallId, result });
  }

  private endTurn(step: Step | undefined): void {
    const { turnIndex } = this;
    this.turnIndex = undefined;
    if (turnIndex !== undefined)
      this.write({ type: 'turnEnd', turnIndex, usage: writeUsage(step?.usage, step?.response) });
  }

  private end(event: RunEventOf<'run.end'>): void {
    const { outcome, error } = event;
    if (outcome === 'completed') this.endTurn(undefined);
    if (error?.code !== undefined && error.code !== this.errorCode) {
      this.out.lose('error-codes', 'arcturn has a place only for its own kinds of error, on a response that fails.');
    }
    const fails = outcome === 'error' || outcome === 'truncated';
    this.write(
      fails
        ? { type: 'runEnd', reason: 'error', errorMessage: failureMessage(event) }
        : { type: 'runEnd', reason: outcome },
    );
    const { agentId, lastText: resultText } = this;
    this.parent?.liveChildren.delete(agentId);
    this.parent?.write({
      type: 'subagentEnd',
      agentId,
      resultText,
      isError: outcome !== 'completed',
      ...fieldsOf(event, 'end'),
    });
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

  private idOf(call: Call): string {
    return this.out.idOf(call, this.run);
  }

  private modelOf(step: Step): string {
    return step.model ?? this.options.model ?? unknownName;
  }
}
