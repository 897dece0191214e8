import {
  compact,
  type Encoder,
  type EncoderContext,
  fieldsOf,
  formOf,
  hasDetails,
  ignore,
  isInterruption,
  type Json,
  markStatus,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  textOf,
  unknownName,
} from '../../kit.js';
import { abandonedMark, carriedPrefix, type carriedTypes, StrategyProgress } from './conventions.js';
import {
  betweenRows,
  callRows,
  errorOf,
  type InbrowserOptions,
  loseFields,
  nativeRow,
  silentRows,
  usageOf,
} from './encode.js';
import type { StrategyEvent, ToolResult } from './schema.js';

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
