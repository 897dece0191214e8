import {
  asObject,
  type Call,
  type Decoding,
  type Json,
  type Lane,
  readBlocks,
  readStatus,
  sameJson,
  type Table,
  unlessEmpty,
} from '../../kit.js';
import type { ResponseReader } from './decodeResponse.js';
import type { AgentEvent, PermissionDecision, PermissionRequest, ToolResultMessage } from './schema.js';

type ToolEvent = Extract<AgentEvent, { type: `tool${string}` | `permission${string}` }>;

/** Reads what becomes of one agent's calls: their permission checks, progress and results. */
export class ToolReader {
  private readonly lane: Lane;
  private readonly stream: Decoding;
  private readonly response: ResponseReader;

  readonly on: Table<ToolEvent, 'type'> = {
    toolStart: ({ toolCallId, toolName, input }) => {
      const call = this.callFor(toolCallId, toolName, input);
      if (!call) return;
      const args = sameJson(input, asObject(call.args)) ? undefined : input;
      this.lane.run.emit({ type: 'tool.start', id: call.id, args });
    },
    toolUpdate: ({ toolCallId, update: { text, details, ...others } }) => {
      const call = this.callFor(toolCallId);
      const fields = { update: unlessEmpty(others) };
      if (call) this.lane.run.emit({ type: 'tool.progress', id: call.id, text, details, fields });
    },
    toolEnd: ({ toolCallId, result }) => this.endTool(toolCallId, result),
    permissionRequest: ({ request }) => this.ask(request),
    permissionDecision: (event) => this.decide(event.decision) || this.lane.native(event),
  };

  constructor(lane: Lane, stream: Decoding, response: ResponseReader) {
    this.lane = lane;
    this.stream = stream;
    this.response = response;
  }

  private callFor(id: string, name?: string, args?: Json): Call | undefined {
    this.response.flush();
    const { run } = this.lane;
    const call = run.calls.resolve(id, name, args);
    if (call) run.endResponse();
    else run.report.repair('stray-event', 'A tool event came after the result of its call, and was dropped.');
    return call;
  }

  private endTool(id: string, result: ToolResultMessage): void {
    const {
      role,
      toolCallId,
      toolName,
      content: wire,
      isError,
      details,
      structuredContent,
      timestamp,
      ...others
    } = result;
    const call = this.callFor(id, toolName);
    if (!call) return;
    this.stream.at = timestamp;
    const { content, blocks } = readBlocks(wire, 'arcturn');
    const fields = { message: unlessEmpty(others), blocks };
    const verdict = readStatus(isError, details);
    this.lane.run.emit({ type: 'tool.result', id: call.id, ...verdict, content, data: structuredContent, fields });
  }

  private ask(request: PermissionRequest): void {
    const { id, toolCallId, toolName, description, subject, ...others } = request;
    // A sub-agent's request can surface here, naming a call that this run never made.
    if (others.origin !== undefined && !this.lane.open?.calls.find(toolCallId)) {
      return this.lane.native({ type: 'permissionRequest', request });
    }
    const call = this.callFor(toolCallId, toolName);
    const named = toolName === call?.name ? undefined : toolName;
    const fields = { request: unlessEmpty({ ...others, toolName: named, subject: subject || undefined }) };
    if (call) this.lane.run.emit({ type: 'approval.request', id, call: call.id, description, fields });
  }

  /** Returns false for a check that was settled without asking: nothing ties its decision to a call. */
  private decide({ requestId: id, behavior: verdict, message: reason, ...others }: PermissionDecision): boolean {
    const call = this.lane.open?.state.approvals.get(id)?.call;
    if (call === undefined) return false;
    this.lane.run.emit({
      type: 'approval.decision',
      id,
      call,
      verdict,
      reason,
      fields: { decision: unlessEmpty(others) },
    });
    return true;
  }
}
