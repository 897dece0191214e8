import { type Carried, ownKey, readCarried, replay } from '../../formats/carried.js';
import { cutCalls, stopResponse } from '../../formats/response.js';
import { SubagentReader } from '../../formats/subagentReader.js';
import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  failed,
  type Json,
  type Lane,
  type Rows,
  type RunWriter,
  truncated,
} from '../../kit.js';
import { besideUserParts, readUserParts } from './content.js';
import { carriedPrefix, stops, subagentType, totals } from './conventions.js';
import { keyOf, PartReader } from './decodeParts.js';
import { ToolReader } from './decodeTools.js';
import type { aiSdkEvent, Chunk } from './schema.js';

/**
 * Each response, from `start` to `finish`, is a run. A call is made by `tool-input-available` alone, so fragments that
 * it never follows were broken off.
 */
export function aiSdkDecoder(lane: Lane, stream: Decoding): Decoder<Rows<typeof aiSdkEvent>> {
  const parts = new PartReader(lane);
  const tools = new ToolReader(lane);
  const subagents = new SubagentReader(stream);
  /** The run whose step has had its `finish-step`. The step stays open, as only `finish` gives the stop reason. */
  let stepFinishedIn: RunWriter | undefined;
  let usageCarriedIn: RunWriter | undefined;
  let errorCode: string | undefined;
  /** The run that the latest `start` began or joined. */
  let started: RunWriter | undefined;
  let abortedAt = Number.NaN;

  /** Wraps the row of a chunk that begins content, which cannot join a step that has finished. */
  const inStep =
    <Event>(row: (event: Event) => unknown) =>
    (event: Event) => {
      if (stepFinishedIn) endStep();
      row(event);
    };

  function endStep(): void {
    const run = stepFinishedIn ?? lane.open;
    stepFinishedIn = undefined;
    if (!run?.isOpen) return;
    cutCalls(run);
    stopResponse(run);
    run.endStep();
  }

  function start(chunk: Chunk<'start'>): void {
    const { open } = lane;
    // Streams that a server merges each bring a start, and content that it writes itself may come before the first.
    const isWriting = open?.state.step && stepFinishedIn !== open;
    if (open && !open.endsAs && (started !== open || !(isWriting || chunk.messageId))) lane.native(chunk);
    else {
      subagents.forget();
      lane.start({ fields: { messageMetadata: chunk.messageMetadata }, form: { messageId: chunk.messageId } });
    }
    started = lane.open;
  }

  function finish({ finishReason, messageMetadata }: Chunk<'finish'>): void {
    const run = lane.open;
    if (finishReason === 'interrupted' && stream.index === abortedAt + 1) return;
    if (!run) return lane.end(finishReason === 'error' ? failed(undefined) : completed);
    const stated =
      finishReason === 'error' ? failed(undefined) : finishReason === 'interrupted' ? truncated : completed;
    const ending = run.endsAs === completed ? stated : (run.endsAs ?? stated);
    const others = readTotals(run, messageMetadata);
    cutCalls(run);
    const stop = finishReason && stops[finishReason];
    if (ending === completed) stopResponse(run, { stop, form: { listed: true } });
    lane.end(ending, {
      fields: { messageMetadata: others },
      form: { finishReason, finished: true },
    });
  }

  /** Reads our total out of a message's metadata, and returns the rest. */
  function readTotals(run: RunWriter, metadata: Json | undefined): Json | undefined {
    const own = metadata && totals.safeParse(metadata).data?.[ownKey];
    if (!own) return metadata;
    if (own.usage && usageCarriedIn !== run) run.emit({ type: 'usage', usage: own.usage });
    usageCarriedIn = run;
    errorCode = own.errorCode;
    const others = Object.entries(metadata).filter(([key]) => key !== ownKey);
    return others.length > 0 ? Object.fromEntries(others) : undefined;
  }

  /** An error does not end the stream: parts may still be closed, and `finish` may follow. */
  function fail({ errorText }: Chunk<'error'>): void {
    const run = lane.open ?? lane.start();
    if (run.endsAs && run.endsAs !== completed) return run.emit({ type: 'notice', level: 'error', text: errorText });
    run.endsAs = failed(errorText, usageCarriedIn === run ? errorCode : undefined);
    run.emit({ type: 'echo', form: { errorText, errorCode: run.endsAs.error?.code } });
  }

  function data({ type, id, data: value, transient }: Chunk<'data-*'>): void {
    if (type === subagentType && lane.open && subagents.read(value, lane.open)) return;
    const event = type.startsWith(carriedPrefix) && readCarried(type.slice(carriedPrefix.length), value);
    if (event) carried(event);
    else lane.emit({ type: 'custom', name: type.slice('data-'.length), data: value, form: { id, transient } });
  }

  function carried(event: Carried): void {
    if (event.type === 'state' || event.type === 'notice' || event.type === 'custom') return lane.emit(event);
    const { run } = lane;
    if (event.type === 'usage') usageCarriedIn = run;
    if (event.type === 'tool.result' || event.type === 'approval.decision') tools.expectRepeat(event);
    if (event.type === 'response.end') cutCalls(run);
    const isOfPart = event.type === 'signature' && event.of !== 'call';
    replay(run, isOfPart ? { ...event, id: keyOf(event.of === 'text' ? 'text' : 'reasoning', event.id) } : event);
  }

  return {
    on: {
      start,
      finish,
      abort: ({ reason }) => {
        abortedAt = stream.index;
        lane.end(aborted, { form: { reason } });
      },
      error: fail,
      'message-metadata': (chunk) => {
        const messageMetadata = lane.open ? readTotals(lane.open, chunk.messageMetadata) : chunk.messageMetadata;
        if (messageMetadata !== undefined) lane.native({ ...chunk, messageMetadata });
      },
      'start-step': () => {
        endStep();
        const run = lane.open?.endsAs === completed || !lane.open ? lane.begin() : lane.open;
        run.startStep({ form: { stated: true } });
      },
      'finish-step': () => {
        stepFinishedIn = lane.open;
        lane.emit({ type: 'echo', form: { finishesStep: true } });
      },
      'reset-step': () => {
        const { run } = lane;
        stepFinishedIn = undefined;
        if (!run.state.step) run.startStep();
        run.endResponse({ stop: 'error' });
        run.endStep({ abandoned: true });
      },

      'text-start': inStep((chunk) => parts.start('text', chunk)),
      'text-delta': (chunk) => parts.append('text', chunk),
      'text-end': (chunk) => parts.end('text', chunk),
      'reasoning-start': inStep((chunk) => parts.start('reasoning', chunk)),
      'reasoning-delta': (chunk) => parts.append('reasoning', chunk),
      'reasoning-end': (chunk) => parts.end('reasoning', chunk),
      'reasoning-file': lane.native,

      'tool-input-start': inStep((chunk) => tools.start(chunk)),
      'tool-input-delta': (chunk) => tools.append(chunk),
      'tool-input-available': inStep((chunk) => tools.request(chunk)),
      'tool-input-error': inStep((chunk) => tools.reject(chunk)),
      'tool-approval-request': (chunk) => tools.ask(chunk),
      'tool-approval-response': (chunk) => tools.decide(chunk),
      'tool-output-available': (chunk) => tools.output(chunk),
      'tool-output-error': (chunk) => tools.output(chunk),
      'tool-output-denied': (chunk) => tools.deny(chunk),

      'source-url': ({ url, title, sourceId, providerMetadata }) =>
        lane.run.emit({ type: 'source', url, title, fields: { providerMetadata }, form: { sourceId } }),
      'source-document': ({ title, sourceId, mediaType, filename, providerMetadata }) =>
        lane.run.emit({ type: 'source', title, fields: { filename, providerMetadata }, form: { sourceId, mediaType } }),
      file: ({ url, mediaType: mimeType, filename: name, providerMetadata }) =>
        lane.run.emit({ type: 'file', url, mimeType, name, fields: { providerMetadata } }),
      custom: lane.native,
      'steering-message': inStep(({ id, parts: said }) =>
        lane.run.emit({
          type: 'input',
          role: 'user',
          content: readUserParts(said),
          fields: { parts: besideUserParts(said) },
          form: { id },
        }),
      ),
      'data-*': data,
    },
    // `finish` is optional, so the marker alone ends a response properly.
    done() {
      const run = lane.open;
      if (!run) return;
      cutCalls(run);
      lane.end(run.endsAs ?? completed, { form: { finished: false } });
    },
  };
}
