import {
  addUsage,
  type Call,
  compact,
  type Encoder,
  type EncoderContext,
  type Ending,
  failureMessage,
  fieldsOf,
  formOf,
  hasDetails,
  ignore,
  inCallOrder,
  isCall,
  isInterruption,
  type Json,
  markStatus,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  safeArgs,
  textOf,
  type Usage,
  unknownName,
} from '../../kit.js';
import { abandonedMark, abortedMessage, carriedPrefix, type carriedTypes, StrategyProgress } from './conventions.js';
import type { ModelEvent, ModelUsage, StrategyEvent, ToolResult } from './schema.js';

export interface InbrowserOptions {
  /** The `requestedModel` of a step whose source names none. The default is `'unknown'`. */
  readonly model?: string;
}

/** The rows that write nothing in any of the three dialects. What they lose, the capabilities say. */
const silentRows = {
  'run.start': ignore,
  input: ignore,
  'step.start': ignore,
  'response.end': ignore,
  'text.start': ignore,
  'text.end': ignore,
  'reasoning.start': ignore,
  'reasoning.end': ignore,
  'tool.input.start': ignore,
  'tool.input.delta': ignore,
  'approval.request': ignore,
  'approval.decision': ignore,
  'tool.start': ignore,
  'tool.progress': ignore,
  echo: ignore,
};

type ToolCall = Extract<ModelEvent, { kind: 'tool_call' }>;

/** Calls are stated whole. One that was cut off is left out, since a strategy would run it. */
function callRows(run: RunState, out: EncoderContext, write: (call: ToolCall) => void) {
  const written = new WeakSet<Call>();
  const flush = inCallOrder((call) => {
    if (call.cut) return;
    const { name, signature } = call;
    written.add(call);
    write(compact({ kind: 'tool_call', id: out.idOf(call, run), name, args: safeArgs(call), signature }));
  });
  return {
    'tool.call': () => flush(run.step),
    'tool.input.cut': () => flush(run.step),
    signature: (_, block) => {
      if (isCall(block) && written.has(block)) out.lose('call-signatures', 'A signature came after its call.');
    },
  } satisfies Partial<RunTable>;
}

/** An event of a kind that we do not know goes back as it came. */
export function nativeRow<Event>(out: Output<Event>): RunTable['native'] {
  return ({ event }) => out.emit(event as Event);
}

/** Nothing may come before a run's first event or after its last. */
export function betweenRows<Event>(id: string, out: Output<Event>): Encoder['between'] {
  const outside = `${id} has no place for an event between runs.`;
  return {
    native: nativeRow(out),
    notice: () => out.lose('notices', outside),
    state: () => out.lose('states', outside),
    custom: () => out.lose('custom-events', outside),
    input: ignore,
    echo: ignore,
  };
}

/** A run becomes one model call: its text and calls, then exactly one `usage` or `error`. */
export function modelEncoder(out: Output<ModelEvent>): Encoder {
  const native = nativeRow(out);
  return {
    between: { native, input: ignore, notice: ignore, state: ignore, custom: ignore, echo: ignore },
    run(run) {
      let total: Usage | undefined;
      let lastStep: RunEventOf<'step.end'> | undefined;
      return {
        'text.delta': ({ text }) => out.emit({ kind: 'text', text }),
        'reasoning.delta': ({ text }) => out.emit({ kind: 'thinking', text }),
        usage: ({ usage }) => {
          total = addUsage(total, usage);
        },
        'step.end': (event) => {
          lastStep = event;
          loseFields(out, event, 'details', 'metrics');
        },
        'run.end': (event) =>
          out.emit(event.outcome === 'completed' ? { kind: 'usage', usage: usageOf(total, lastStep) } : errorOf(event)),
        'tool.result': ignore,
        notice: ignore,
        plan: ignore,
        source: ignore,
        file: ignore,
        state: ignore,
        custom: ignore,
        native,
        ...silentRows,
        ...callRows(run, out, out.emit),
      };
    },
  };
}

export function strategyEncoder(out: Output<StrategyEvent>, options: InbrowserOptions): Encoder {
  const native = nativeRow(out);
  return {
    between: betweenRows('inbrowser-strategy', out),
    run(run) {
      const progress = new StrategyProgress();
      const write = (event: StrategyEvent, step?: RunEventOf<'step.end'>) => {
        progress.note(event);
        loseFields(out, step, 'metrics');
        out.emit(event);
      };
      const rows = strategyRows(run, out, options, write);
      const { state: carryState } = rows;
      return Object.assign(rows, {
        native,
        state: (event) => {
          // A session's state follows from the patches in its tool results, which are kept.
          if (!out.isOwn(run) || run.start.dialect === 'inbrowser-strategy') carryState(event, undefined);
          else out.lose('states', 'inbrowser-strategy holds the patches to a state, and not the state itself.');
        },
        'run.end': (event) => {
          if (event.outcome !== 'completed') return write(errorOf(event));
          const details = { requestedModel: options.model ?? unknownName };
          // Success is only ever shown by a last step that leaves nothing to do.
          while (!progress.atRest) write({ kind: 'turn_complete', usage: usageOf(undefined, undefined), details });
        },
      } satisfies Partial<RunTable>);
    },
  };
}

/** A run as strategy events, apart from its ending. The session is these events under other names. */
export function strategyRows(
  run: RunState,
  out: EncoderContext,
  options: InbrowserOptions,
  write: (event: StrategyEvent, step?: RunEventOf<'step.end'>) => void,
): Omit<RunTable, 'run.end' | 'native'> {
  const custom = (name: string, data?: Json) => write(compact({ kind: 'custom', name, data }));
  const carry = ({ type, run: _, at, extra, ...data }: RunEventOf<(typeof carriedTypes)[number]>) =>
    custom(carriedPrefix + type, data);
  return {
    'text.delta': ({ text }) => write({ kind: 'text', chunk: text }),
    'reasoning.delta': ({ text }) => write({ kind: 'thinking', chunk: text }),
    'tool.result': (event, call) =>
      call.cut || write({ kind: 'tool_result', id: out.idOf(call, run), result: resultOf(event) }),
    usage: ignore, // The step adds it up.
    'step.end': (event, step) => {
      if (event.abandoned) custom(abandonedMark);
      if (!isReported(event, step, out.isOwn(run))) return;
      const details = { requestedModel: step.model ?? options.model ?? unknownName, ...fieldsOf(event, 'details') };
      write({ kind: 'turn_complete', usage: usageOf(step.usage, event), details }, event);
    },
    custom: ({ name, data }) => custom(name, data),
    notice: carry,
    plan: carry,
    source: carry,
    file: carry,
    state: carry,
    ...silentRows,
    ...callRows(run, out, write),
  };
}

/** A step that was broken off has no `turn_complete`, unless there are tokens or a retry to account for. */
function isReported(event: RunEventOf<'step.end'>, step: Step, isOwn: boolean): boolean {
  if (step.usage || event.abandoned) return true;
  return isOwn ? formOf(event).reported === true : !isInterruption(step.response?.stop);
}

function usageOf(usage: Usage | undefined, step: RunEventOf<'step.end'> | undefined): ModelUsage {
  return compact({
    promptTokens: usage?.input ?? 0,
    outputTokens: usage?.output ?? 0,
    cachedTokens: usage?.cacheRead,
    reasoningTokens: usage?.reasoning,
    costUsd: usage?.costUsd,
    ...fieldsOf(step, 'usage'),
  });
}

function resultOf(event: RunEventOf<'tool.result'>): ToolResult {
  const { status, content, data, details } = event;
  const structured = data === undefined && hasDetails(event) ? details : data;
  const patches = fieldsOf(event, 'result');
  return compact({
    ok: status === 'succeeded',
    summary: textOf(content),
    data: markStatus(status, structured),
    ...patches,
  });
}

export function errorOf(event: Ending & Pick<RunEventOf<'run.end'>, 'extra'>): Extract<ModelEvent, { kind: 'error' }> {
  const stated = failureMessage(event);
  // A failure that happens to use the cancellation's word must not turn into one.
  const message =
    event.outcome === 'aborted' ? abortedMessage : stated === abortedMessage ? `Error: ${stated}` : stated;
  return compact({ kind: 'error', message, code: event.error?.code, ...fieldsOf(event, 'error') });
}

/** Reports the groups of fields that came from another layer and have no place in this one. */
export function loseFields(out: EncoderContext, event: RunEventOf<'step.end'> | undefined, ...groups: string[]): void {
  if (event && groups.some((group) => fieldsOf(event, group))) {
    out.lose('extra', 'Fields that only another inbrowser layer has were left out.');
  }
}
