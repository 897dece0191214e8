import type { Approval } from '../../lib/agent.js';
import { malformedText } from '../../lib/dialects/inbrowser/conventions.js';
import type { ToolResult } from '../../lib/dialects/inbrowser/schema.js';
import { parseExplained } from '../../lib/explain.js';
import type { Json, JsonObject } from '../../lib/json.js';
import { messageOf } from '../../lib/messageOf.js';
import type { Question } from '../bridges/live/decodedRun.js';
import { problemsOf, resultOf, type Tool, type ToolContext, unsuccessful } from './tool.js';

export interface Call {
  readonly id: string;
  readonly name: string;
  readonly args: Json;
}

/** Puts a call to whoever decides. It always answers, and the answer is no unless it is clearly yes. */
export type Gate = (question: Omit<Question, 'id'>, signal: AbortSignal) => Promise<Approval>;

/** One call on its way to a result. Nothing here throws: whatever goes wrong is the result. */
export class Job {
  readonly call: Call;
  readonly tool: Tool | undefined;
  gated = false;
  /** The arguments that the approver put in place of the model's. */
  edited: JsonObject | undefined;
  private args: unknown;
  private started = false;
  private result: ToolResult | undefined;

  constructor(call: Call, tool: Tool | undefined) {
    this.call = call;
    this.tool = tool;
    const problem = tool && this.adopt(tool, call.args);
    if (!tool) this.fail(`Unknown tool: ${call.name}`);
    else if (problem !== undefined) this.fail(`Tool ${call.name} was not run: ${problem}`);
    else this.checkGate(tool);
  }

  /** The result, or the one that it gets by being given up on now. */
  get outcome(): ToolResult {
    const fate = this.started ? 'while it ran, and may have had some effect' : 'before it ran';
    return this.result ?? unsuccessful('cancelled', `Tool ${this.call.name} was cancelled ${fate}.`);
  }

  /** Asks for approval, and resolves to whether the approver wants the whole run stopped. */
  async ask(gate: Gate, signal: AbortSignal): Promise<boolean> {
    const { tool } = this;
    const { id, name, args } = this.call;
    if (!tool) return false;
    const answer = await gate({ call: id, name, args, checkEdit: (edit) => this.adopt(tool, edit) }, signal);
    if (answer.verdict === 'allow') {
      this.edited = answer.args;
      return false;
    }
    this.result = unsuccessful('denied', `Tool ${name} was denied${answer.reason ? `: ${answer.reason}` : '.'}`);
    return answer.abort === true;
  }

  async run(context: ToolContext): Promise<void> {
    if (this.result || !this.tool || context.signal.aborted) return;
    this.started = true;
    let stage = 'threw';
    try {
      const output = await this.tool.execute(this.args, context);
      stage = 'ran, but its result cannot be read';
      this.result = resultOf(output);
    } catch (error) {
      this.fail(`Tool ${this.call.name} ${stage}: ${messageOf(error)}`);
    }
  }

  /** Takes these as the arguments to run with, or says why they will not do. */
  private adopt(tool: Tool, args: Json): string | undefined {
    if (malformedText(args) !== undefined) return 'the arguments are not JSON';
    try {
      // A tool that changes its arguments must not change the event, or the history.
      const { success, data, error } = parseExplained(tool.parameters, structuredClone(args));
      this.args = data;
      return success ? undefined : `the arguments do not fit its schema (${problemsOf(error)})`;
    } catch (error) {
      return `the arguments could not be checked (${messageOf(error)})`;
    }
  }

  private checkGate(tool: Tool): void {
    try {
      this.gated = Boolean(
        typeof tool.needsApproval === 'function' ? tool.needsApproval(this.args) : tool.needsApproval,
      );
    } catch (error) {
      this.fail(`Tool ${tool.name} was not run: its "needsApproval" threw: ${messageOf(error)}`);
    }
  }

  private fail(summary: string): void {
    this.result = unsuccessful('failed', summary);
  }
}
