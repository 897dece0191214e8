import { isJsonObject, type Json, type RunWriter, type StopReason, type Usage } from '../../kit.js';
import { readContent } from '../content.js';
import type { Citation, Message, ServerResult, ToolUse, Usage as WireUsage } from './schema.js';

const stops = new Map<unknown, StopReason>([
  ['end_turn', 'end'],
  ['stop_sequence', 'end'],
  ['tool_use', 'tool-use'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['server_timeout', 'length'],
  ['schema_enforcement_failed', 'error'],
  ['refusal', 'refusal'],
  ['pause_turn', 'pause'],
  ['compaction', 'pause'],
]);

export function readStop({ stop_reason, stop_sequence, stop_details, container }: Message) {
  const fields = {
    stop_sequence: stop_sequence || undefined,
    stop_details: stop_details ?? undefined,
    container: container ?? undefined,
  };
  return { stop: stops.get(stop_reason), rawStop: stop_reason ?? undefined, fields };
}

/** Each figure that is given replaces the same one in `earlier`. No prompt is empty, so zeros for all of it do not. */
export function readUsage(wire: WireUsage, earlier: Usage = { input: 0, output: 0 }): Usage {
  const counted = wire.input_tokens || wire.cache_read_input_tokens || wire.cache_creation_input_tokens;
  const prompt = counted || earlier.input === 0 ? wire : {};
  const uncached = prompt.input_tokens ?? earlier.input - (earlier.cacheRead ?? 0) - (earlier.cacheWrite ?? 0);
  const cacheRead = prompt.cache_read_input_tokens ?? earlier.cacheRead;
  const cacheWrite = prompt.cache_creation_input_tokens ?? earlier.cacheWrite;
  return {
    input: uncached + (cacheRead ?? 0) + (cacheWrite ?? 0),
    output: wire.output_tokens ?? earlier.output,
    cacheRead,
    cacheWrite,
    reasoning: wire.output_tokens_details?.thinking_tokens ?? earlier.reasoning,
  };
}

export function readCall({ type, id, name, server_name, caller }: ToolUse) {
  const fields = {
    server_name: server_name ?? undefined,
    caller: caller && caller.type !== 'direct' ? caller : undefined,
  };
  return { id, name, server: type === 'tool_use' ? undefined : true, fields };
}

/** MCP has a flag for a failure. The provider's own tools return an object whose type says so. */
export function readServerResult({ type, content, is_error }: ServerResult, dialect: string) {
  const status = is_error || isError(content) ? 'failed' : 'succeeded';
  return type === 'mcp_tool_result'
    ? ({ status, content: readContent(content, dialect) } as const)
    : ({ status, content: readContent(undefined, dialect), data: content } as const);
}

function isError(content: Json | undefined): boolean {
  return isJsonObject(content) && typeof content.type === 'string' && content.type.endsWith('_error');
}

export function cite(run: RunWriter, { url, source, title, document_title, ...fields }: Citation): void {
  run.emit({ type: 'source', url: url ?? source ?? undefined, title: title ?? document_title ?? undefined, fields });
}
