import type { RunEventOf, ToolStatus } from '../events/schema.js';
import type { Call, Step } from '../events/state.js';
import { isEmpty, isJsonObject, type Json, type JsonObject } from '../json.js';

/** For dialects that require an object: anything else goes under `value`. */
export function asObject(value: Json): JsonObject {
  return isJsonObject(value) ? value : { value };
}

/** For dialects with no mark for malformed arguments: the raw text, so that nobody runs a repaired guess. */
export function safeArgs(call: Pick<Call, 'args' | 'malformed'>): Json {
  return call.malformed === undefined ? call.args : { _raw: call.malformed };
}

/**
 * For dialects that state a call only once it is whole. Returns a function to call with the step whenever
 * a call ends; it writes calls in the order in which they started, so a finished one waits for those before it.
 */
export function inCallOrder(write: (call: Call) => void): (step: Step | undefined) => void {
  let current: Step | undefined;
  let next = 0;
  return (step) => {
    if (step !== current) next = 0;
    current = step;
    for (let block = step?.blocks[next]; block; block = step?.blocks[++next]) {
      if (block.kind !== 'call') continue;
      if (block.streaming) return;
      write(block);
    }
  };
}

// Most dialects have one error flag. A denial or a cancellation is told from a failure by one of these marks,
// in the object that the dialect leaves free for a tool's own details.
const marks = { denied: 'permissionDenied', cancelled: 'aborted' } as const;

/** `details` with the mark that keeps a denial or a cancellation distinct. */
export function markStatus(status: ToolStatus, details: Json | undefined): Json | undefined {
  if (status === 'succeeded' || status === 'failed') return details;
  return { ...(details === undefined ? {} : asObject(details)), [marks[status]]: true };
}

/** Reads back what {@link markStatus} wrote. */
export function readStatus(
  isError: boolean,
  details: Json | undefined,
): Pick<RunEventOf<'tool.result'>, 'status' | 'details'> {
  if (!isError) return { status: 'succeeded', details };
  for (const status of ['denied', 'cancelled'] as const) {
    if (!isJsonObject(details) || details[marks[status]] !== true) continue;
    const { [marks[status]]: _, ...others } = details;
    return { status, details: isEmpty(others) ? undefined : others };
  }
  return { status: 'failed', details };
}
