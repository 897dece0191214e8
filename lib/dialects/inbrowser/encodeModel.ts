import { addUsage, type Encoder, ignore, type Output, type RunEventOf, type Usage } from '../../kit.js';
import { callRows, errorOf, loseFields, nativeRow, silentRows, usageOf } from './encode.js';
import type { ModelEvent } from './schema.js';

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
