import { failedBy } from '../../formats/providerError.js';
import { stopResponse } from '../../formats/response.js';
import {
  aborted,
  completed,
  type Decoder,
  type Ending,
  ignore,
  type Lane,
  type StopReason,
  type Table,
  truncated,
  type Usage,
} from '../../kit.js';
import { contentAt, ItemReader, summaryAt } from './decodeItem.js';
import { type OpenaiResponsesEvent, progressTypes, type Response, type Usage as WireUsage } from './schema.js';

type Placed = { readonly output_index?: number | null };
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
  let items: ItemReader[] = [];
  const placed = new Map<number, ItemReader>();
  /** What has ended the latest response. After `error`, its terminal event may still come. */
  let endedBy: 'error' | 'terminal' | undefined;

  function add(event: Placed | undefined, type: string): ItemReader {
    const item = new ItemReader(lane, items.length, type);
    items.push(item);
    if (event) placed.set(event.output_index ?? 0, item);
    return item;
  }

  /** The item that an event is about. One of `type` is made if its start was missed. */
  const itemAt = (event: Placed, type: string) => placed.get(event.output_index ?? 0) ?? add(event, type);
  const holderOf = (event: Placed & { part: { type: string } }) =>
    itemAt(event, event.part.type === 'reasoning_text' ? 'reasoning' : 'message');

  function begin({ model }: Response): void {
    forget();
    endedBy = undefined;
    lane.start().startStep({ model: model || undefined });
  }

  function forget(): void {
    items = [];
    placed.clear();
  }

  /** The last copy can leave items out and change their ids, so its items are matched in order, by type. */
  function confirm({ output }: Response): void {
    const streamed = new Map<string, ItemReader[]>();
    for (const item of items.toReversed()) {
      if (!streamed.get(item.type)?.push(item)) streamed.set(item.type, [item]);
    }
    for (const item of output ?? []) (streamed.get(item.type)?.pop() ?? add(undefined, item.type)).finish(item);
  }

  function end(response: Response, status: string): void {
    if (!lane.open && endedBy === 'terminal') return lane.end(endingOf(response, status));
    if (!lane.open && !endedBy) begin(response);
    const failedBefore = endedBy === 'error';
    endedBy = 'terminal';
    if (!failedBefore) confirm(response);
    if (response.usage) lane.run.emit({ type: 'usage', usage: readUsage(response.usage) });
    const ending = endingOf(response, status);
    const refused = items.some((item) => item.refused);
    forget();
    if (!lane.open) return;
    if (ending === completed) stopResponse(lane.open, stopOf(response, status, refused));
    lane.end(ending);
  }

  const starting = ({ response }: { response: Response }) => {
    if (!lane.open) begin(response);
  };

  const on: Omit<Rows, (typeof progressTypes)[number]> = {
    // A background response is queued and created in either order.
    'response.created': (event) => (items.length > 0 ? begin(event.response) : starting(event)),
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

    'response.output_item.added': (event) => {
      const known = placed.get(event.output_index ?? 0);
      (known?.type === event.item.type && !known.done ? known : add(event, event.item.type)).start(event.item);
    },
    'response.output_item.done': (event) => {
      const known = placed.get(event.output_index ?? 0);
      (known?.type === event.item.type ? known : add(event, event.item.type)).finish(event.item);
    },
    'response.content_part.added': (event) => holderOf(event).startPart(contentAt(event.content_index), event.part),
    'response.content_part.done': (event) => holderOf(event).confirmPart(contentAt(event.content_index), event.part),
    'response.output_text.delta': (event) =>
      itemAt(event, 'message').append(contentAt(event.content_index), 'text', event.delta),
    'response.output_text.done': (event) =>
      itemAt(event, 'message').confirm(contentAt(event.content_index), 'text', event.text ?? ''),
    'response.output_text.annotation.added': (event) =>
      event.annotation && itemAt(event, 'message').cite(event.annotation),
    'response.refusal.delta': (event) =>
      itemAt(event, 'message').append(contentAt(event.content_index), 'text', event.delta),
    'response.refusal.done': (event) =>
      itemAt(event, 'message').confirmPart(contentAt(event.content_index), { type: 'refusal', refusal: event.refusal }),
    'response.reasoning_text.delta': (event) =>
      itemAt(event, 'reasoning').append(contentAt(event.content_index), 'reasoning', event.delta),
    'response.reasoning_text.done': (event) =>
      itemAt(event, 'reasoning').confirm(contentAt(event.content_index), 'reasoning', event.text ?? ''),
    'response.reasoning_summary_part.added': (event) =>
      itemAt(event, 'reasoning').startPart(summaryAt(event.summary_index), event.part),
    'response.reasoning_summary_part.done': (event) =>
      itemAt(event, 'reasoning').confirmPart(summaryAt(event.summary_index), event.part),
    'response.reasoning_summary_text.delta': (event) =>
      itemAt(event, 'reasoning').append(summaryAt(event.summary_index), 'reasoning', event.delta),
    'response.reasoning_summary_text.done': (event) =>
      itemAt(event, 'reasoning').confirm(summaryAt(event.summary_index), 'reasoning', event.text ?? ''),

    'response.function_call_arguments.delta': (event) => itemAt(event, 'function_call').appendArguments(event.delta),
    'response.function_call_arguments.done': (event) =>
      itemAt(event, 'function_call').confirmArguments(event.arguments ?? ''),
    'response.mcp_call_arguments.delta': (event) => itemAt(event, 'mcp_call').appendArguments(event.delta),
    'response.mcp_call_arguments.done': (event) => itemAt(event, 'mcp_call').confirmArguments(event.arguments ?? ''),
    'response.custom_tool_call_input.delta': (event) =>
      itemAt(event, 'custom_tool_call').appendInput('input', event.delta),
    'response.code_interpreter_call_code.delta': (event) =>
      itemAt(event, 'code_interpreter_call').appendInput('code', event.delta),

    'response.audio.transcript.delta': ({ delta }) => lane.run.parts.say('text', delta),
    'response.audio.delta': lane.native,
    'response.image_generation_call.partial_image': lane.native,
  };
  // `Object.fromEntries` forgets its keys.
  return { on: { ...Object.fromEntries(progressTypes.map((type) => [type, ignore])), ...on } as Rows };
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
  return {
    input: wire.input_tokens ?? 0,
    output: wire.output_tokens ?? 0,
    cacheRead: wire.input_tokens_details?.cached_tokens ?? undefined,
    cacheWrite: wire.input_tokens_details?.cache_write_tokens ?? undefined,
    reasoning: wire.output_tokens_details?.reasoning_tokens ?? undefined,
  };
}
