import { bodyOf, ownKey, subagentRows, tellingEnd } from '../../formats/carried.js';
import {
  addUsage,
  type Call,
  compact,
  type Encoder,
  failureMessage,
  formOf,
  ignore,
  isJsonObject,
  type JsonObject,
  noted,
  type Output,
  type RunEvent,
  type RunEventOf,
  type RunState,
  type RunTable,
  type StopReason,
  type Usage,
  unlessEmpty,
} from '../../kit.js';
import { writeUserParts } from './content.js';
import { carriedPrefix, finishReasons, subagentType } from './conventions.js';
import { metadataOf, PartWriter } from './encodeParts.js';
import { type ToolEvent, ToolWriter } from './encodeTools.js';
import type { AiSdkEvent, FinishReason } from './schema.js';

export interface AiSdkOptions {
  /** The id of the client's message, which every run of the stream then adds to. By default the client makes one. */
  readonly messageId?: string;
}

export function aiSdkEncoder(out: Output<AiSdkEvent>, options: AiSdkOptions): Encoder {
  /** The parts of the run being written. Runs are written one at a time. */
  let parts: PartWriter | undefined;
  /** The usage of the runs that have ended, when they share a message. A later total overwrites an earlier one there. */
  let spent: Usage | undefined;

  function write(chunk: AiSdkEvent): void {
    parts?.moveOn();
    out.emit(chunk);
  }

  /** A plan or a state stays in the client's message, where the next replaces it. The rest only passes by. */
  function carry(event: RunEvent): void {
    const id = event.type === 'plan' ? 'plan' : event.type === 'state' ? event.name : undefined;
    const lasting = id === undefined ? { transient: true } : { id };
    out.emit({ type: `${carriedPrefix}${event.type}`, data: bodyOf(event), ...lasting });
  }

  function custom(event: RunEventOf<'custom'>): void {
    const { name, data = null } = event;
    if (name.startsWith(`${ownKey}.`)) return carry(event);
    const { id, transient } = formOf(event);
    write(
      compact({
        type: `data-${name}`,
        id: noted(id),
        data,
        transient: typeof transient === 'boolean' ? transient : undefined,
      }),
    );
  }

  const tools = new ToolWriter({ write, carry, idOf: out.idOf });
  // A native chunk was one of this dialect when it came.
  const loose = {
    state: carry,
    notice: carry,
    custom,
    native: ({ event }: RunEventOf<'native'>) => write(event as AiSdkEvent),
  };

  function rows(run: RunState): RunTable {
    const text = new PartWriter(run, out.emit);
    const isOwn = out.isOwn(run);
    let stop: StopReason | undefined;
    let usage: Usage | undefined;
    let inStep = false;
    let stepped = false;
    let failed = false;
    let marks = 0;
    parts = text;

    const mint = () => `${run.id}:${++marks}`;
    const report = (event: ToolEvent, call: Call) => tools.report(event, call, run);

    function end(event: RunEventOf<'run.end'>): void {
      const form = formOf(event);
      const given = event.extra?.fields?.messageMetadata;
      const total = usage && addUsage(spent, usage);
      if (total && options.messageId !== undefined) spent = total;
      const own = unlessEmpty({ usage: total && compact(total), errorCode: event.error?.code });
      const totals = own && { [ownKey]: own };
      if (inStep && !isOwn) write({ type: 'finish-step' });
      if (event.outcome === 'completed' || form.finished) {
        const messageMetadata = totals ? { ...(isJsonObject(given) && given), ...totals } : given;
        if (form.finishReason === undefined && event.outcome !== 'completed') fail(event);
        // The source's own reason was valid when it came.
        const finishReason = form.finished
          ? (form.finishReason as FinishReason)
          : ((stop && finishReasons[stop]) ?? 'stop');
        return write(compact({ type: 'finish', finishReason, messageMetadata }));
      }
      // `useChat` reads nothing after an error, so the total goes first.
      if (totals) write({ type: 'message-metadata', messageMetadata: totals });
      if (event.outcome === 'aborted') return abort(noted(form.reason));
      fail(event);
      write({ type: 'finish', finishReason: 'error' });
    }

    function abort(reason: string | undefined): void {
      write(compact({ type: 'abort', reason }));
      // `useChat` ignores `abort`, and would send an approved call back to be run. This finish is what holds it back.
      if (run.calls.size > 0) write({ type: 'finish', finishReason: 'interrupted' });
    }

    function fail(ending: Parameters<typeof failureMessage>[0]): void {
      if (!failed) write({ type: 'error', errorText: failureMessage(ending) });
      failed = true;
    }

    return {
      'run.start': (event) => {
        const messageId = options.messageId ?? noted(formOf(event).messageId);
        write(compact({ type: 'start', messageId, messageMetadata: event.extra?.fields?.messageMetadata }));
      },
      'run.end': end,
      input: (event) => {
        const id = noted(formOf(event).id);
        if (event.role === 'system') return;
        // The client that sent the prompt has it already, and would show it twice.
        if (id === undefined && run.steps === 0) carry(event);
        else write({ type: 'steering-message', id: id ?? mint(), parts: writeUserParts(event) });
      },
      'step.start': (event) => {
        const states = isOwn ? formOf(event).stated === true : !inStep;
        if (states) write({ type: 'start-step' });
        stepped ||= states;
        inStep = true;
      },
      'response.end': (event, step) => {
        text.flush();
        stop = event.stop;
        const telling = formOf(event).listed ? undefined : tellingEnd(event, step);
        if (telling) carry(telling);
      },
      'step.end': (event, step) => {
        if (event.abandoned) tools.withdraw(step);
        if (event.abandoned || !isOwn) write({ type: event.abandoned ? 'reset-step' : 'finish-step' });
        inStep = !!event.abandoned;
      },
      usage: (event) => {
        usage = addUsage(usage, event.usage);
        carry(event);
      },
      echo: (event) => {
        const { finishesStep, errorText, errorCode } = formOf(event);
        if (finishesStep) write({ type: 'finish-step' });
        if (typeof errorText !== 'string') return;
        if (typeof errorCode === 'string')
          write({ type: 'message-metadata', messageMetadata: { [ownKey]: { errorCode } } });
        fail({ outcome: 'error', error: { message: errorText } });
      },

      'text.start': (_, part) => text.start(part),
      'text.delta': (event, part) => out.emit({ type: 'text-delta', id: text.idOf(part), delta: event.text }),
      'text.end': (event, part) => text.end(event, part),
      'reasoning.start': (_, part) => text.start(part),
      'reasoning.delta': (event, part) => out.emit({ type: 'reasoning-delta', id: text.idOf(part), delta: event.text }),
      'reasoning.end': (event, part) => text.end(event, part),
      signature: (event, block) => {
        if (block.kind !== 'call') return text.sign(event, block) || carry({ ...event, id: text.idOf(block) });
        // The signature of a call that is still streaming goes out with the call.
        if (!block.streaming) carry({ ...event, id: out.idOf(block, run) });
      },

      'tool.input.start': (_, call) => tools.start(call, run),
      'tool.input.delta': (event, call) =>
        out.emit({ type: 'tool-input-delta', toolCallId: out.idOf(call, run), inputTextDelta: event.text }),
      'tool.input.cut': (_, call) => tools.cut(call, run),
      'tool.call': (event, call) => tools.request(event, call, run, stepped),
      'approval.request': report,
      'approval.decision': report,
      'tool.start': report,
      'tool.progress': report,
      'tool.result': report,

      plan: carry,
      source: (event) => {
        const { url, title } = event;
        const form = formOf(event);
        const common = { sourceId: noted(form.sourceId) ?? mint(), providerMetadata: metadataOf(event) };
        const document = {
          mediaType: noted(form.mediaType) ?? 'text/plain',
          filename: noted(event.extra?.fields?.filename),
        };
        if (form.listed) return;
        if (url !== undefined) write(compact({ type: 'source-url', ...common, url, title }));
        else write(compact({ type: 'source-document', ...common, ...document, title: title ?? '' }));
      },
      file: (event) => {
        const { url, mimeType: mediaType, name: filename } = event;
        write(compact({ type: 'file', url, mediaType, filename, providerMetadata: metadataOf(event) }));
      },
      ...loose,
    };
  }

  return {
    between: { ...loose, input: ignore, echo: ignore },
    run(run) {
      const { parent } = run;
      if (!parent) return rows(run);
      const carryWhole = (data: JsonObject) => out.emit({ type: subagentType, data, transient: true });
      return subagentRows(run, (call) => out.idOf(call, parent), carryWhole);
    },
  };
}
