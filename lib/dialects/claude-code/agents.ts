import type { Call, Decoding, Ending, Lane, RunWriter } from '../../kit.js';
import { AgentReader } from './decodeAgent.js';

interface Subagent {
  readonly reader: AgentReader;
  readonly task: string | undefined;
  /** Whether it goes on after the call that started it has returned. */
  background: boolean;
}

/** The main agent and the sub-agents under it, at any depth. A sub-agent is known by the call that started it. */
export class Agents {
  session: string | undefined;
  main: AgentReader;
  private readonly subagents = new Map<string, Subagent>();
  /** The inputs that came between turns. */
  private queued: string[] = [];
  private readonly lane: Lane;
  private readonly stream: Decoding;

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
    this.main = new AgentReader(lane, stream);
  }

  /** The turn in progress. A continuation, which holds what a background sub-agent did between turns, is not one. */
  get turn(): RunWriter | undefined {
    return this.lane.open?.endsAs ? undefined : this.lane.open;
  }

  startTurn(session: string | null | undefined): RunWriter {
    const takes = this.queued.length > 0 ? this.queued : undefined;
    this.stream.lifecycle.count('held', -this.queued.length);
    this.queued = [];
    this.session = session || this.session;
    this.forget();
    return this.lane.start({ session: this.session, takes });
  }

  /** Drops what was kept of a turn that is over. */
  forget(): void {
    this.main = new AgentReader(this.lane, this.stream);
    this.subagents.clear();
  }

  queue(input: string): void {
    this.stream.lifecycle.count('held', 1);
    this.queued.push(input);
  }

  /** The agent that a line belongs to, with its run open. `init` is not always there to start a turn. */
  of(line: { parent_tool_use_id?: string | null; session_id?: string | null }): AgentReader {
    const { parent_tool_use_id: call } = line;
    if (call) return (this.running(call) ?? this.start(call, {})).reader;
    if (!this.turn) this.startTurn(line.session_id);
    return this.main;
  }

  running(call: string): Subagent | undefined {
    const subagent = this.subagents.get(call);
    return subagent?.reader.lane.open && subagent;
  }

  start(sourceCall: string, { task, agent, prompt }: { task?: string; agent?: string; prompt?: string }): Subagent {
    const found = this.find(sourceCall);
    found?.agent.settle();
    const lane = this.stream.lane({
      parent: (found?.agent.lane ?? this.lane).run,
      call: found?.call.id,
      agent,
      task: prompt,
    });
    const subagent = { reader: new AgentReader(lane, this.stream), task, background: !found };
    lane.start();
    this.subagents.set(sourceCall, subagent);
    return subagent;
  }

  end(call: string, ending: Ending): void {
    const reader = this.running(call)?.reader;
    this.subagents.delete(call);
    if (ending.outcome === 'completed') reader?.settle();
    reader?.lane.end(ending);
  }

  /** The call that started the sub-agent with this task id. */
  callOfTask(task: string): string | undefined {
    for (const [call, subagent] of this.subagents) if (subagent.task === task) return call;
    return undefined;
  }

  /** The pending call with this id, in whichever agent made it. */
  find(id: string): { agent: AgentReader; call: Call } | undefined {
    for (const agent of this.all()) {
      const call = agent.lane.open?.calls.find(id);
      if (call) return { agent, call };
    }
    return undefined;
  }

  *all(): Generator<AgentReader> {
    yield this.main;
    for (const { reader } of this.subagents.values()) yield reader;
  }
}
