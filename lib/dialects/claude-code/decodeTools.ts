import { readContent } from '../../formats/content.js';
import {
  asObject,
  type Call,
  completed,
  failed,
  isJsonObject,
  type Json,
  type Lane,
  type RunWriter,
  sameJson,
} from '../../kit.js';
import type { Agents } from './agents.js';
import type { AgentReader } from './decodeAgent.js';
import type { Line } from './schema.js';

type UserBlock = Exclude<Line<'user'>['message']['content'], string>[number];

/** Reads what happens to calls once they are made: approvals, progress and results. */
export class ToolReader {
  /** A denied call's result looks like any other failure. */
  private readonly denied = new WeakSet<Call>();
  private readonly lane: Lane;
  private readonly agents: Agents;

  constructor(lane: Lane, agents: Agents) {
    this.lane = lane;
    this.agents = agents;
  }

  result(agent: AgentReader, { tool_use_id, content: wire, is_error }: UserBlock, details: Json | undefined): void {
    const id = tool_use_id ?? '';
    const { run } = agent.lane;
    const call = run.calls.resolve(id, undefined);
    if (!call) return run.report.repair('stray-event', 'A call had its result already; the second was dropped.');
    agent.settle();

    const subagent = this.agents.running(id);
    if (subagent && isJsonObject(details) && details.status === 'async_launched') subagent.background = true;
    if (subagent && !subagent.background) this.agents.end(id, is_error ? failed(undefined) : completed);
    const failure = this.denied.has(call) ? 'denied' : 'failed';
    const content = readContent(wire, 'claude-code');
    run.emit({ type: 'tool.result', id: call.id, status: is_error ? failure : 'succeeded', content, details });
  }

  progress(line: Line<'tool_progress'>): void {
    const found = this.agents.find(line.tool_use_id);
    if (!found) return this.lane.native(line);
    const { elapsed_time_seconds } = line;
    found.agent.settle();
    found.agent.lane.run.emit({ type: 'tool.progress', id: found.call.id, details: { elapsed_time_seconds } });
  }

  ask(line: Line<'control_request/can_use_tool'>): void {
    const { request_id: id, request } = line;
    const { subtype, tool_use_id, tool_name, input, agent_id, title, description, ...fields } = request;
    const { agents } = this;
    const found = tool_use_id ? agents.find(tool_use_id) : this.unasked(tool_name);
    const parent_tool_use_id = agent_id && agents.callOfTask(agent_id);
    // The call is of a sub-agent that has not shown itself, and must not pass for the main agent's.
    if (!found && agent_id && !parent_tool_use_id) return this.lane.native(line);
    const agent = found?.agent ?? agents.of({ parent_tool_use_id });
    const { run } = agent.lane;
    const call = found?.call ?? run.calls.resolve(tool_use_id ?? id, tool_name, input);
    if (!call) return run.report.repair('stray-event', 'An approval was asked for a call that has its result.');
    agent.settle();
    run.emit({ type: 'approval.request', id, call: call.id, description: title ?? description ?? undefined, fields });
  }

  /** The answer is written to the agent's input, so it is here only in a log of both directions. */
  answer(line: Line<'control_response'>): void {
    const { request_id, response } = line.response;
    const { behavior: verdict, message, updatedInput } = asObject(response ?? null);
    const asked = this.approval(request_id);
    if (!asked || (verdict !== 'allow' && verdict !== 'deny')) return this.lane.native(line);
    const { run, id, call } = asked;
    if (verdict === 'deny') this.denied.add(call);
    const args = isJsonObject(updatedInput) && !sameJson(updatedInput, call.args) ? updatedInput : undefined;
    const reason = typeof message === 'string' ? message : undefined;
    run.emit({ type: 'approval.decision', id, call: call.id, verdict, reason, args });
  }

  cancel(line: Line<'control_cancel_request'>): void {
    const asked = this.approval(line.request_id);
    if (asked) asked.run.emit({ type: 'approval.decision', id: asked.id, call: asked.call.id, verdict: 'cancelled' });
    else this.lane.native(line);
  }

  deny(line: Line<'system/permission_denied'>): void {
    const found = this.agents.find(line.tool_use_id);
    if (found) this.denied.add(found.call);
    else this.lane.native(line);
  }

  private approval(id: string | null | undefined): { run: RunWriter; id: string; call: Call } | undefined {
    for (const { lane } of this.agents.all()) {
      const request = lane.open?.state.approvals.get(id ?? '');
      const call = request && lane.run.state.calls.get(request.call);
      if (call) return { run: lane.run, id: request.id, call };
    }
    return undefined;
  }

  /** Older versions name only the tool that they ask about. */
  private unasked(tool: string): { agent: AgentReader; call: Call } | undefined {
    for (const agent of this.agents.all()) {
      const state = agent.lane.open?.state;
      const asked = new Set([...(state?.approvals.values() ?? [])].map(({ call }) => call));
      for (const call of state?.calls.values() ?? [])
        if (call.name === tool && !asked.has(call.id)) return { agent, call };
    }
    return undefined;
  }
}
