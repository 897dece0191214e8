import * as z from 'zod/mini';
import { $ZodType } from 'zod/v4/core';
import { markStatus } from '../../lib/codec/tools.js';
import { quote } from '../../lib/diagnostics.js';
import { type RuntimeState, type ToolResult, toolResult, type Workspace } from '../../lib/dialects/inbrowser/schema.js';
import type { ToolStatus } from '../../lib/events/schema.js';
import { parseExplained } from '../../lib/explain.js';
import { compact, copyJson, isJsonObject, type JsonObject } from '../../lib/json.js';
import type { ToolSpec } from '../../lib/layers/contracts.js';
import { defaultLimits } from '../../lib/limits.js';

export interface ToolContext {
  /** Aborts when the run is cancelled. The run does not wait for a tool that ignores it. */
  readonly signal: AbortSignal;
  readonly callId: string;
  /** As patched by the results so far. */
  readonly workspace: Workspace;
  readonly runtime: RuntimeState;
}

/** Something that a model can call. {@link defineTool} infers the type of its arguments. */
export interface Tool<Args = unknown> {
  readonly name: string;
  readonly description: string;
  /** Checks the arguments, synchronously, and is shown to the model as JSON Schema. */
  readonly parameters: $ZodType<Args>;
  /** Whether it may run at the same time as neighbouring calls that say the same. */
  readonly parallelSafe?: boolean;
  /** Whether a call waits for the approver's yes. */
  readonly needsApproval?: boolean | ApprovalRule<Args>['applies'];
  /**
   * Returns, or resolves to, a `ToolResult` (any object with a boolean `ok` is read as one), or else the value of a
   * success: text, or anything that has a JSON form. A throw is a failed result.
   */
  execute(args: Args, context: ToolContext): unknown;
}

/** Declared as a method, so that tools with different arguments fit in one `Tool[]`. */
interface ApprovalRule<Args> {
  applies(args: Args): boolean;
}

/** Returns the tool as it is, with its arguments typed from `parameters`. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

export function toolsByName(tools: readonly Tool[]): ReadonlyMap<string, Tool> {
  const byName = new Map<string, Tool>();
  for (const tool of tools) {
    if (byName.has(tool.name)) throw new TypeError(`Two tools are named ${quote(tool.name)}.`);
    if (!(tool.parameters instanceof $ZodType) || typeof tool.execute !== 'function') {
      throw new TypeError(`Tool ${quote(tool.name)} needs a zod schema as "parameters", and an "execute" function.`);
    }
    byName.set(tool.name, tool);
  }
  return byName;
}

export function specOf({ name, description, parameters }: Tool): ToolSpec {
  // Some providers refuse a schema that names its own draft.
  const { $schema: _, ...schema } = z.toJSONSchema(parameters, { io: 'input', unrepresentable: 'any' });
  return { type: 'function', function: { name, description, parameters: schema } };
}

export function isResult(output: unknown): output is JsonObject {
  return isJsonObject(output) && typeof output.ok === 'boolean';
}

/** What `execute` returned, as a result that is plain JSON. It throws when that cannot be done. */
export function resultOf(output: unknown): ToolResult {
  const value = copyJson(output, defaultLimits, 1);
  if (!isResult(value)) {
    return { ok: true, summary: typeof value === 'string' ? value : (JSON.stringify(value) ?? '') };
  }
  const result = { summary: '', ...value };
  if (z.validate(toolResult, result)) return result;
  throw new TypeError(problemsOf(parseExplained(toolResult, result).error));
}

export function unsuccessful(status: Exclude<ToolStatus, 'succeeded'>, summary: string): ToolResult {
  return compact({ ok: false, summary, data: markStatus(status, undefined) });
}

export function problemsOf(error: z.core.$ZodError | undefined): string {
  const describe = ({ path, message }: z.core.$ZodIssue) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message;
  return error?.issues.map(describe).join('; ') ?? '';
}
