import { failedBy } from '../../formats/providerError.js';
import { cutCalls, stopResponse } from '../../formats/response.js';
import {
  aborted,
  completed,
  type Decoder,
  type Ending,
  ignore,
  type Lane,
  parseJson,
  type StopReason,
  type Table,
  truncated,
  type Usage,
} from '../../kit.js';
import { contentAt, summaryAt } from './decodeItem.js';
import { Items } from './items.js';
import { type OpenaiResponsesEvent, progressTypes, type Response, type Usage as WireUsage } from './schema.js';
import { type Item, isBuiltInCall, isFunctionCall } from './schemaItems.js';

type Rows = Table<OpenaiResponsesEvent, 'type'>;

const incompleteStops = new Map<unknown, StopReason>([
  ['max_output_tokens', 'length'],
  ['max_tokens', 'length'],
  ['max_messages', 'length'],
  ['reasoning_deadline_exceeded', 'length'],
  ['content_filter', 'refusal'],
  ['steered', 'pause'],
]);

/** Each response is a run of one step. */
export function openaiResponsesDecoder(lane: Lane): Decoder<Rows> {
  let items = new Items(lane);
  /** What has ended the latest response. After `error`, its terminal event may still come. */
  let endedBy: 'error' | 'terminal' | undefined;

  function begin({ model }: Response): void {
    items = new Items(lane);
    endedBy = undefined;
    lane.start().startStep({ model: model || undefined });
  }

  function end(response: Response, status: string): void {
    if (!lane.open && endedBy === 'terminal') return lane.end(endingOf(response, status));
    if (!lane.open && !endedBy) begin(response);
    const failedBefore = endedBy === 'error';
    endedBy = 'terminal';
    const ending = endingOf(response, status);
    const brokenOff = ending !== completed || status === 'incomplete';
    const output = response.output ?? [];
    if (!failedBefore) items.confirm(brokenOff ? output.map(asBrokenOff) : output);
    if (response.usage) lane.run.emit({ type: 'usage', usage: readUsage(response.usage) });
    const refused = items.all.some((item) => item.refused);
    items = new Items(lane);
    if (!lane.open) return;
    if (brokenOff) cutCalls(lane.open);
    if (ending === completed) stopResponse(lane.open, stopOf(response, status, refused));
    lane.end(ending);
  }

  const starting = ({ response }: { response: Response }) => {
    if (!lane.open) begin(response);
  };

  const on: Omit<Rows, (typeof progressTypes)[number]> = {
    // A background response is queued and created in either order.
    'response.created': (event) => (items.all.length > 0 ? begin(event.response) : starting(event)),
    'response.queued': starting,
    'response.in_progress': starting,
    'response.completed': ({ response }) => end(response, response.status ?? 'completed'),
    'response.incomplete': ({ response }) => end(response, 'incomplete'),
    'response.failed': ({ response }) => end(response, 'failed'),
    'response.done': ({ response }) => {
      // Nothing else starts a response that was not streamed.
      starting({ response });
      end(response, response.status ?? 'completed');
    },
    error: ({ error, message, code }) => {
      endedBy = 'error';
      lane.end(failedBy(error ?? { message, code }));
    },

    'response.output_item.added': (event) => items.of(event.item.type).start(event, event.item),
    'response.output_item.done': (event) => items.of(event.item.type).finish(event, event.item),
    'response.content_part.added': (event) =>
      items.holderOf(event).startPart(contentAt(event.content_index), event.part),
    'response.content_part.done': (event) =>
      items.holderOf(event).confirmPart(contentAt(event.content_index), event.part),
    'response.output_text.delta': (event) =>
      items.messages.growing(event).append(contentAt(event.content_index), 'text', event.delta),
    'response.output_text.done': (event) =>
      items.messages.at(event).confirm(contentAt(event.content_index), 'text', event.text ?? ''),
    'response.output_text.annotation.added': (event) =>
      event.annotation && items.messages.at(event).cite(event.annotation),
    'response.refusal.delta': (event) =>
      items.messages.growing(event).append(contentAt(event.content_index), 'text', event.delta),
    'response.refusal.done': (event) =>
      items.messages.at(event).confirmPart(contentAt(event.content_index), { type: 'refusal', refusal: event.refusal }),
    'response.reasoning_text.delta': (event) =>
      items.reasoning.growing(event).append(contentAt(event.content_index), 'reasoning', event.delta),
    'response.reasoning_text.done': (event) =>
      items.reasoning.at(event).confirm(contentAt(event.content_index), 'reasoning', event.text ?? ''),
    'response.reasoning_summary_part.added': (event) =>
      items.reasoning.at(event).startPart(summaryAt(event.summary_index), event.part),
    'response.reasoning_summary_part.done': (event) =>
      items.reasoning.at(event).confirmPart(summaryAt(event.summary_index), event.part),
    'response.reasoning_summary_text.delta': (event) =>
      items.reasoning.growing(event).append(summaryAt(event.summary_index), 'reasoning', event.delta),
    'response.reasoning_summary_text.done': (event) =>
      items.reasoning.at(event).confirm(summaryAt(event.summary_index), 'reasoning', event.text ?? ''),

    'response.function_call_arguments.delta': (event) =>
      items.of('function_call').call(event).appendArguments(event.delta),
    'response.function_call_arguments.done': (event) =>
      items
        .of('function_call')
        .call(event)
        .confirmArguments(event.arguments ?? ''),
    'response.mcp_call_arguments.delta': (event) => items.of('mcp_call').call(event).appendArguments(event.delta),
    'response.mcp_call_arguments.done': (event) =>
      items
        .of('mcp_call')
        .call(event)
        .confirmArguments(event.arguments ?? ''),
    'response.custom_tool_call_input.delta': (event) =>
      items.of('custom_tool_call').call(event).appendInput('input', event.delta),
    'response.code_interpreter_call_code.delta': (event) =>
      items.of('code_interpreter_call').call(event).appendInput('code', event.delta),

    'response.audio.transcript.delta': ({ delta }) => lane.run.parts.say('text', delta),
    'response.audio.delta': lane.native,
    'response.image_generation_call.partial_image': lane.native,
  };
  // `Object.fromEntries` forgets its keys.
  return { on: { ...Object.fromEntries(progressTypes.map((type) => [type, ignore])), ...on } as Rows };
}

/** A response that stopped early lists a call that it had only begun as it stood, and need not say so. */
function asBrokenOff(item: Item, position: number, output: readonly Item[]): Item {
  if (!isFunctionCall(item) && !isBuiltInCall(item)) return item;
  const finished = item.status
    ? item.status === 'completed' || item.status === 'failed'
    : isFunctionCall(item)
      ? parseJson(item.arguments ?? '') !== undefined
      : position < output.length - 1;
  return finished ? item : { ...item, status: 'incomplete' };
}

function endingOf({ error }: Response, status: string): Ending {
  if (error || status === 'failed') return failedBy(error ?? {});
  if (status === 'cancelled') return aborted;
  return status === 'completed' || status === 'incomplete' ? completed : truncated;
}

function stopOf({ incomplete_details }: Response, status: string, refused: boolean) {
  if (status === 'completed') return { stop: refused ? 'refusal' : 'end', rawStop: status } as const;
  const rawStop = incomplete_details?.reason ?? status;
  return { stop: incompleteStops.get(rawStop), rawStop };
}

function readUsage(wire: WireUsage): Usage {
  const input = wire.input_tokens ?? 0;
  const output = wire.output_tokens ?? 0;
  const reasoning = wire.output_tokens_details?.reasoning_tokens ?? undefined;
  const withReasoning = output + (reasoning ?? 0);
  return {
    input,
    // The total shows when a compatible server counts reasoning apart.
    output: wire.total_tokens === input + withReasoning ? withReasoning : output,
    cacheRead: wire.input_tokens_details?.cached_tokens ?? undefined,
    cacheWrite: wire.input_tokens_details?.cache_write_tokens ?? undefined,
    reasoning,
  };
}
