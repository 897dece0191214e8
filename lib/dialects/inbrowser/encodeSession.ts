import * as z from 'zod/mini';
import { type Encoder, fieldsOf, formOf, type Output, type RunEventOf, type RunTable } from '../../kit.js';
import { betweenRows, errorOf, type InbrowserOptions, loseFields, nativeRow } from './encode.js';
import { strategyRows } from './encodeStrategy.js';
import { runtimeState, type SessionEvent, type StrategyEvent, workspace as workspaceSchema } from './schema.js';
import { asSessionEvent, type SessionSetup, SessionState } from './session.js';

export interface SessionOptions extends InbrowserOptions, SessionSetup {}

export function sessionEncoder(out: Output<SessionEvent>, options: SessionOptions): Encoder {
  const state = new SessionState(options);
  return {
    between: betweenRows('inbrowser-session', out),
    run(run) {
      const { turnId: given } = formOf(run.start);
      const turnId = typeof given === 'string' ? given : run.id;
      // A session states its own state changes; from any other source they are worked out from the patches.
      const statesChanges = run.start.dialect === 'inbrowser-session';
      let afterResult = false;

      const write = (event: StrategyEvent, step?: RunEventOf<'step.end'>) => {
        afterResult = event.kind === 'tool_result';
        loseFields(out, step, 'usage');
        out.emit(asSessionEvent(event, turnId, options, fieldsOf(step, 'metrics')));
        if (event.kind === 'tool_result' && !statesChanges) state.patch(event.result, out.emit);
      };
      const rows = strategyRows(run, out, options, write);
      const { state: carryState } = rows;
      return Object.assign(rows, {
        native: nativeRow(out),
        'run.start': () => out.emit({ kind: 'turn_started', turnId }),
        'run.end': (event) => (event.outcome === 'completed' ? out.emit({ kind: 'completed' }) : write(errorOf(event))),
        state: (event) => {
          const change = afterResult ? changeOf(event) : undefined;
          if (change) out.emit(change);
          else carryState(event, undefined);
        },
      } satisfies Partial<RunTable>);
    },
  };
}

function changeOf({ name, value }: RunEventOf<'state'>): SessionEvent | undefined {
  if (name === 'workspace' && z.validate(workspaceSchema, value))
    return { kind: 'workspace_changed', workspace: value };
  if (name === 'runtime' && z.validate(runtimeState, value)) return { kind: 'runtime_changed', runtime: value };
  return undefined;
}
