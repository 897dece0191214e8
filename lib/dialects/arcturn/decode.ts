import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  dispatch,
  type Ending,
  failed,
  isJsonObject,
  type Lane,
  type RunWriter,
  readBlocks,
  type Table,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import { ResponseReader, readUsage } from './decodeResponse.js';
import { ToolReader } from './decodeTools.js';
import type { AgentEvent, Message } from './schema.js';
import { textIn } from './values.js';

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

const todoStatuses = { pending: 'pending', inProgress: 'active', done: 'done' } as const;

export function arcturnDecoder(lane: Lane, stream: Decoding): Decoder<Table<AgentEvent, 'type'>> {
  return new AgentReader(lane, stream, undefined);
}

/** Reads the events of one agent. Each sub-agent has a reader of its own. */
class AgentReader {
  private readonly lane: Lane;
  private readonly stream: Decoding;
  /** For a sub-agent, the run that delegated to it. */
  private readonly parent: RunWriter | undefined;
  private readonly response: ResponseReader;
  private readonly children = new Map<string, AgentReader>();
  /** The calls that a sub-agent has been traced to. */
  private readonly delegated = new WeakSet<object>();
  private lastText = '';

  readonly on: Table<AgentEvent, 'type'>;

  private readonly runRows: Omit<Table<AgentEvent, 'type'>, keyof ToolReader['on']> = {
    runStart: (event) => this.startRun(event),
    // The step itself waits for the stream's `start`, which names the model.
    turnStart: ({ turnIndex }) => {
      this.response.flush();
      this.lane.begin().endStep();
      this.lane.emit({ type: 'echo', form: { turnIndex } });
    },
    messageStream: ({ event }) => dispatch(this.response.on, event.type, event),
    messageEnd: ({ message }) => {
      this.response.end(message);
      this.lastText = textIn(message) || this.lastText;
    },
    todoUpdate: ({ todos }) => {
      const items = todos.map(({ id, text, status }) => ({ id, text, status: todoStatuses[status] }));
      this.lane.run.emit({ type: 'plan', items });
    },
    planUpdate: ({ plan }) => this.lane.run.emit({ type: 'plan', text: plan }),
    subagentStart: ({ agentId, task }) => this.startChild(agentId, task),
    subagentEvent: ({ agentId, event }) => this.childOf(agentId).readNested(event),
    subagentEnd: (event) => {
      this.childOf(event.agentId).endAsChild(event);
      this.children.delete(event.agentId);
    },
    turnEnd: ({ usage }) => {
      this.response.flush();
      const { run } = this.lane;
      if (!run.state.step) run.startStep();
      run.usageSoFar({ usage: readUsage(usage).usage });
      run.endStep();
    },
    runEnd: ({ reason, errorMessage }) => {
      this.flush();
      const endings = { completed, aborted, error: failed(errorMessage, this.response.errorCode) };
      this.endRun(endings[reason]);
    },
    notice: ({ level, text }) => this.lane.emit({ type: 'notice', level, text }),
    backgroundTaskStart: (event) => this.lane.native(event),
    backgroundTaskOutput: (event) => this.lane.native(event),
    backgroundTaskEnd: (event) => this.lane.native(event),
    compactionStart: (event) => this.lane.native(event),
    compactionEnd: (event) => this.lane.native(event),
    contextEdit: (event) => this.lane.native(event),
    progressWarning: (event) => this.lane.native(event),
    silentTurn: (event) => this.lane.native(event),
  };

  constructor(lane: Lane, stream: Decoding, parent: RunWriter | undefined) {
    this.lane = lane;
    this.stream = stream;
    this.parent = parent;
    this.response = new ResponseReader(lane, stream);
    this.on = Object.assign(this.runRows, new ToolReader(lane, stream, this.response).on);
  }

  flush(): void {
    for (const child of this.children.values()) child.flush();
    this.children.clear();
    this.response.flush();
  }

  private startRun({ sessionId, prompt }: EventOf<'runStart'>): void {
    this.flush();
    this.response.errorCode = undefined;
    // A message of a role that we do not know has had none of its fields checked.
    if (typeof prompt.timestamp === 'number') this.stream.at = prompt.timestamp;
    // A sub-agent's run began at `subagentStart`.
    const { open } = this.lane;
    const begun = this.parent && open?.state.steps === 0 && !open.endsAs ? open : undefined;
    this.readPrompt(begun ?? this.lane.start({ session: unlessUnknown(sessionId) }), prompt, sessionId);
  }

  private readPrompt(run: RunWriter, prompt: Message, sessionId: string): void {
    if (prompt.role !== 'user' && prompt.role !== 'system') {
      run.emit({ type: 'echo', fields: { prompt }, form: { sessionId } });
      return;
    }
    const { role, content: wire, timestamp, ...others } = prompt;
    const { content, blocks } = readBlocks(wire, 'arcturn');
    const notes = { fields: { message: unlessEmpty(others), blocks }, form: { sessionId } };
    // An empty prompt is how a run with none is written.
    run.emit(content.length > 0 ? { type: 'input', role, content, ...notes } : { type: 'echo', ...notes });
  }

  /** A sub-agent's real ending is `subagentEnd`, which follows. */
  private endRun(ending: Ending): void {
    if (this.parent) this.lane.run.endsAs = ending;
    else this.lane.end(ending);
  }

  private startChild(agent: string, task?: string): AgentReader {
    this.response.flush();
    const parent = this.lane.run;
    this.children.get(agent)?.lane.open?.leave();
    const lane = this.stream.lane({ parent, agent, task, call: this.delegatingCall(parent, task) });
    const child = new AgentReader(lane, this.stream, parent);
    lane.start();
    this.children.set(agent, child);
    return child;
  }

  /** `subagentStart` does not name its call: it is the running one with this task, or else the only one running. */
  private delegatingCall(parent: RunWriter, task: string | undefined): string | undefined {
    const running = [...parent.state.calls.values()].filter((call) => call.started && !this.delegated.has(call));
    const withTask = running.find(({ args }) => isJsonObject(args) && args.task === task);
    const call = withTask ?? (running.length === 1 ? running[0] : undefined);
    if (call) this.delegated.add(call);
    return call?.id;
  }

  private childOf(agent: string): AgentReader {
    const child = this.children.get(agent);
    if (child?.parent?.isOpen) return child;
    this.lane.report.repair('missing-start', 'A sub-agent was never started; it was started.');
    return this.startChild(agent);
  }

  private readNested(record: unknown): void {
    this.stream.read(record, this.on, this.lane);
  }

  private endAsChild({ resultText, isError }: EventOf<'subagentEnd'>): void {
    this.flush();
    const { run } = this.lane;
    const stated = isError ? failed(undefined) : completed;
    const ending = run.endsAs && (run.endsAs.outcome !== 'completed' || !isError) ? run.endsAs : stated;
    // `resultText` repeats the child's last text. Only for a child that said nothing is it news.
    const isNews = this.lastText === '' && resultText !== '' && !run.state.step;
    if (isNews && !isError) run.parts.say('text', resultText);
    run.end(ending, { fields: { end: isNews && isError ? { resultText } : undefined } });
  }
}
