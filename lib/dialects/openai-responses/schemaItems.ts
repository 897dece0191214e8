// `ResponseOutputItem` of openai 7.83. Only the fields that are read are named, and one that is missing while the
// item is in progress, or from a compatible server, is optional.
import * as z from 'zod/mini';
import { json, typed } from '../../kit.js';

const text = z.nullish(z.string());
const value = z.optional(json);
const ids = { id: text, call_id: text, status: text };

export const annotation = z.object({ url: text, title: text, filename: text, file_id: text });

/** A piece of a message or of reasoning. */
export const contentPart = z.object({
  type: z.string(),
  text,
  refusal: text,
  annotations: z.nullish(z.array(annotation)),
});
const parts = z.nullish(z.array(contentPart));

/** A call whose arguments are JSON text. */
const functionCall = z.object({
  type: z.literal(['function_call', 'mcp_call', 'mcp_approval_request']),
  ...ids,
  name: text,
  arguments: text,
  namespace: text,
  server_label: text,
  output: text,
  error: value,
});

/** A call of one of the API's own tools. Each has its arguments and its result under other names. */
const builtInCall = z.object({
  type: z.literal([
    'apply_patch_call',
    'clock_call',
    'code_interpreter_call',
    'computer_call',
    'custom_tool_call',
    'file_search_call',
    'image_generation_call',
    'local_shell_call',
    'program',
    'shell_call',
    'tool_search_call',
    'video_metadata_call',
    'video_read_call',
    'web_search_call',
  ]),
  ...ids,
  name: text,
  execution: text,
  environment: z.nullish(z.object({ type: z.string() })),
  action: value,
  actions: value,
  arguments: value,
  operation: value,
  queries: value,
  code: text,
  input: text,
  pending_safety_checks: z.nullish(z.array(json)),
  results: value,
  outputs: value,
  result: text,
  output_format: text,
  revised_prompt: text,
  error: value,
});

const callOutput = z.object({
  type: z.literal([
    'apply_patch_call_output',
    'clock_call_output',
    'computer_call_output',
    'custom_tool_call_output',
    'function_call_output',
    'local_shell_call_output',
    'program_output',
    'shell_call_output',
    'tool_search_output',
    'video_metadata_call_output',
    'video_read_call_output',
  ]),
  ...ids,
  output: value,
  result: value,
  tools: value,
});

export const item = z.discriminatedUnion('type', [
  typed('message', { ...ids, content: parts, phase: text }),
  typed('reasoning', { ...ids, content: parts, summary: parts, encrypted_content: text }),
  functionCall,
  builtInCall,
  callOutput,
  z.object({
    type: z.literal([
      'additional_tools',
      'compaction',
      'configuration_update',
      'current_time_reminder',
      'mcp_approval_response',
      'mcp_list_tools',
      'reasoning_deadline',
    ]),
  }),
]);

const isOneOf = (types: readonly string[], { type }: Item) => types.includes(type);
export const isFunctionCall = (wire: Item): wire is FunctionCall => isOneOf(functionCall.shape.type.def.values, wire);
export const isBuiltInCall = (wire: Item): wire is BuiltInCall => isOneOf(builtInCall.shape.type.def.values, wire);
export const isCallOutput = (wire: Item): wire is CallOutput => isOneOf(callOutput.shape.type.def.values, wire);

export type Item = z.infer<typeof item>;
export type Annotation = z.infer<typeof annotation>;
export type ContentPart = z.infer<typeof contentPart>;
export type FunctionCall = z.infer<typeof functionCall>;
export type BuiltInCall = z.infer<typeof builtInCall>;
export type CallOutput = z.infer<typeof callOutput>;
