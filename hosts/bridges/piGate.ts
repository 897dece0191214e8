import * as z from 'zod';
import type { Approval } from '../../lib/agent.js';
import { copyJson, isJsonObject, type JsonObject, sameJson } from '../../lib/json.js';
import { whenAborted } from '../../lib/layers/flow.js';
import { defaultLimits } from '../../lib/limits.js';
import { deniedMessage } from './live/askApprover.js';
import type { DecodedRun } from './live/decodedRun.js';

export type NeedsApproval = (call: {
  readonly id: string;
  readonly name: string;
  readonly args: JsonObject;
}) => boolean | Promise<boolean>;

interface ToolCall {
  readonly type: 'toolCall';
  readonly id: string;
  readonly name: string;
  readonly arguments: object;
}

interface Tool {
  readonly name: string;
  readonly parameters: object;
}

interface HookContext {
  readonly assistantMessage: { readonly content: readonly { readonly type: string }[] };
  readonly toolCall: ToolCall;
  /** Validated, and the very object that the tool is given. */
  readonly args: unknown;
  readonly context: { readonly tools?: readonly Tool[] };
}

/** The hook that pi calls before each tool, one call at a time. */
export interface Gated {
  beforeToolCall?(
    context: HookContext,
    signal?: AbortSignal,
  ): Promise<{ block?: boolean; reason?: string } | undefined>;
}

/**
 * Makes the calls that need approval wait for it, until the function returned is called. The agent's own hook comes
 * first, and sees a call again if the approver edits it.
 */
export function gateTools(agent: Gated, needsApproval: NeedsApproval, run: DecodedRun): () => void {
  const own = agent.beforeToolCall;
  const requests = new WeakMap<ToolCall, { readonly args: JsonObject; readonly answer: Promise<Approval> }>();

  async function isGated({ id, name }: ToolCall, args: JsonObject): Promise<boolean> {
    try {
      return Boolean(await needsApproval({ id, name, args }));
    } catch {
      return true;
    }
  }

  /** Requests the step's later calls with this one: a client may answer none until it has seen them all. */
  async function requestFrom({ assistantMessage, toolCall, args, context }: HookContext): Promise<void> {
    const current = { call: toolCall, args: argsOf(args) };
    if (!(await isGated(toolCall, current.args))) return;
    const toolOf = (call: ToolCall) => context.tools?.find(({ name }) => name === call.name);
    const calls = assistantMessage.content.filter((block): block is ToolCall => block.type === 'toolCall');
    const position = calls.indexOf(toolCall);
    const gated = [current];
    for (const call of position < 0 ? [] : calls.slice(position + 1)) {
      const later = { call, args: argsOf(call.arguments) };
      if (!requests.has(call) && toolOf(call) && (await isGated(call, later.args))) gated.push(later);
    }
    for (const { call, args } of gated) {
      const checkEdit = (edited: JsonObject) => problemWith(edited, toolOf(call));
      requests.set(call, { args, answer: run.request({ call: call.id, name: call.name, args, checkEdit }) });
    }
  }

  /** A call that was requested ahead of its turn showed the model's arguments, and pi or a hook may have changed them. */
  async function answerFor(context: HookContext): Promise<Approval | undefined> {
    const early = requests.get(context.toolCall);
    if (early) {
      const answer = await early.answer;
      if (answer.verdict === 'deny' || answer.args || sameJson(early.args, argsOf(context.args))) return answer;
      requests.delete(context.toolCall);
    }
    await requestFrom(context);
    return requests.get(context.toolCall)?.answer;
  }

  const gate: Gated['beforeToolCall'] = async (context, signal) => {
    const verdict = await own?.call(agent, context, signal);
    if (verdict?.block) return verdict;
    // pi does not look at its signal while it waits here, and whoever holds the agent can abort it too.
    const watch = whenAborted(signal).subscribe(() => run.abort());
    const answer = await answerFor(context).finally(() => watch.unsubscribe());
    if (answer?.verdict === 'deny') return { block: true, reason: answer.reason ?? deniedMessage };
    if (!answer?.args) return verdict;
    overwrite(context.args, answer.args);
    return own?.call(agent, context, signal);
  };

  agent.beforeToolCall = gate;
  return () => {
    if (agent.beforeToolCall === gate) agent.beforeToolCall = own;
  };
}

function argsOf(args: unknown): JsonObject {
  return isJsonObject(args) ? copyJson(args, defaultLimits) : {};
}

/** pi validates arguments before its hook and not after, so an edit is held to the tool's schema here. */
function problemWith(args: JsonObject, tool: Tool | undefined): string | undefined {
  try {
    const { error } = z.fromJSONSchema(JSON.parse(JSON.stringify(tool?.parameters))).safeParse(args);
    return error && `they do not fit the tool's schema: ${z.prettifyError(error)}`;
  } catch {
    return "they cannot be checked against the tool's schema";
  }
}

/** The hook cannot return arguments. pi's way to change them is in place. */
function overwrite(args: unknown, edited: JsonObject): void {
  if (!isJsonObject(args)) throw new TypeError('The arguments of this call cannot be changed.');
  for (const key of Object.keys(args)) Reflect.deleteProperty(args, key);
  Object.defineProperties(args, Object.getOwnPropertyDescriptors(argsOf(edited)));
}
