import { readContent } from '../../formats/content.js';
import { type Content, isJsonObject, type Json, type JsonObject, type RunEventOf, textContent } from '../../kit.js';
import { type BuiltInCall, type CallOutput, type FunctionCall, isFunctionCall } from './schemaItems.js';

type Result = Pick<RunEventOf<'tool.result'>, 'status' | 'content' | 'data'>;

interface Tool {
  args(item: BuiltInCall): Json | undefined;
  /** Whether the provider runs it, where the item itself does not say. */
  readonly server?: true;
  /** For a tool whose finished item holds its result. */
  result?(item: BuiltInCall): Omit<Result, 'status'>;
}

const found = (data: Json | undefined) => ({ content: [], data: data ?? undefined });
const settings = ({ type, id, call_id, status, execution, ...others }: BuiltInCall): JsonObject => others;

export const tools: Record<BuiltInCall['type'], Tool> = {
  web_search_call: { server: true, args: ({ action }) => action, result: ({ results }) => found(results) },
  file_search_call: {
    server: true,
    args: ({ queries = [] }) => ({ queries }),
    result: ({ results }) => found(results),
  },
  code_interpreter_call: {
    server: true,
    args: ({ code }) => ({ code: code ?? '' }),
    result: ({ outputs }) => found(outputs),
  },
  image_generation_call: {
    server: true,
    args: ({ revised_prompt }) => (revised_prompt ? { revised_prompt } : undefined),
    result: ({ result: data, output_format: format, error }) => {
      const mimeType = `image/${format === 'svg' ? 'svg+xml' : (format ?? 'png')}`;
      return { content: data ? [{ type: 'image', data, mimeType }] : errorContent(error) };
    },
  },
  program: { server: true, args: ({ code }) => ({ code: code ?? '' }) },
  clock_call: { server: true, args: () => ({}) },
  custom_tool_call: { args: ({ input }) => ({ input: input ?? '' }) },
  computer_call: { args: ({ action, actions = null }) => action ?? { actions } },
  local_shell_call: { args: ({ action }) => action },
  shell_call: { args: ({ action }) => action },
  apply_patch_call: { args: ({ operation }) => operation },
  tool_search_call: { args: (item) => item.arguments },
  video_metadata_call: { args: settings },
  video_read_call: { args: settings },
};

/** A call's id is its `call_id`, which its result names. A tool with no name goes by its item's type. */
export function identityOf(item: FunctionCall | BuiltInCall) {
  const id = item.call_id || item.id || '';
  if (isFunctionCall(item)) {
    const fields = { namespace: item.namespace ?? undefined, server_label: item.server_label ?? undefined };
    return { id, name: item.name ?? '', server: item.type === 'function_call' ? undefined : true, fields };
  }
  const hosted = item.execution === 'server' || item.environment?.type === 'container_reference';
  const checks = item.pending_safety_checks;
  const fields = { pending_safety_checks: checks?.length ? checks : undefined };
  return { id, name: item.name ?? item.type.replace(/_call$/, ''), server: hosted || tools[item.type].server, fields };
}

/** The result that a finished call holds, if it is of a kind that does. */
export function resultIn(item: FunctionCall | BuiltInCall): Result | undefined {
  const status = item.error ? 'failed' : statusOf(item);
  if (item.type === 'mcp_call')
    return { status, content: item.error ? errorContent(item.error) : textContent(item.output ?? '') };
  const result = isFunctionCall(item) ? undefined : tools[item.type].result?.(item);
  return result && { status, ...result };
}

export function readOutput(item: CallOutput): Result {
  const output = item.output ?? item.result ?? item.tools;
  return { status: statusOf(item), ...(typeof output === 'string' ? { content: textContent(output) } : found(output)) };
}

function statusOf({ status }: Pick<CallOutput, 'status'>): Result['status'] {
  if (status === 'failed') return 'failed';
  return status === 'incomplete' ? 'cancelled' : 'succeeded';
}

function errorContent(error: Json | undefined): Content[] {
  if (!isJsonObject(error)) return textContent(String(error ?? ''));
  return typeof error.message === 'string'
    ? textContent(error.message)
    : readContent(error.content, 'openai-responses');
}
