import { nestedWriters } from '../../formats/nestedWriters.js';
import {
  type Encoder,
  failureMessage,
  fieldsOf,
  formOf,
  ignore,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  unknownName,
  writeBlocks,
} from '../../kit.js';
import { ResponseWriter, type Speaker } from './encodeResponse.js';
import { toolRows } from './encodeTools.js';
import type { AgentEvent, Message } from './schema.js';
import { writeUsage } from './values.js';

export interface ArcturnOptions {
  /** The session id of a run whose source names none. The default is `'unknown'`. */
  readonly sessionId?: string;
  /** The model of a step whose source names none. The default is `'unknown'`. */
  readonly model?: string;
}

const todoStatuses = { pending: 'pending', active: 'inProgress', done: 'done' } as const;

export function arcturnEncoder(out: Output<AgentEvent>, options: ArcturnOptions): Encoder {
  const writerOf = nestedWriters<AgentWriter>((run, parent) => new AgentWriter(run, parent, out, options));
  return {
    between: { ...looseRows(out.emit), input: ignore, echo: ignore },
    run: (run) => writerOf(run).rows,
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
  private readonly response: ResponseWriter;
  readonly rows: RunTable;

  private readonly runRows = {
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
      this.response.start(step);
    },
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
    ...looseRows((event) => this.write(event)),
  } satisfies Partial<RunTable>;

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
    const speaker: Speaker = {
      run,
      write: (event) => this.write(event),
      idOf: (call) => out.idOf(call, run),
      timeOf: out.timeOf,
    };
    this.response = new ResponseWriter(speaker, options.model);
    this.rows = Object.assign(this.runRows, this.response.rows, toolRows(speaker, out));
  }

  private write(event: AgentEvent): void {
    if (!this.started) this.start(undefined);
    this.out.emit(event, this.wrap);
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

  private endTurn(step: Step | undefined): void {
    const { turnIndex } = this;
    this.turnIndex = undefined;
    if (turnIndex !== undefined)
      this.write({ type: 'turnEnd', turnIndex, usage: writeUsage(step?.usage, step?.response) });
  }

  private end(event: RunEventOf<'run.end'>): void {
    const { outcome, error } = event;
    if (outcome === 'completed') this.endTurn(undefined);
    if (error?.code !== undefined && error.code !== this.response.errorCode) {
      this.out.lose('error-codes', 'arcturn has a place only for its own kinds of error, on a response that fails.');
    }
    const fails = outcome === 'error' || outcome === 'truncated';
    this.write(
      fails
        ? { type: 'runEnd', reason: 'error', errorMessage: failureMessage(event) }
        : { type: 'runEnd', reason: outcome },
    );
    const { agentId } = this;
    this.parent?.liveChildren.delete(agentId);
    this.parent?.write({
      type: 'subagentEnd',
      agentId,
      resultText: this.response.lastText,
      isError: outcome !== 'completed',
      ...fieldsOf(event, 'end'),
    });
  }
}
