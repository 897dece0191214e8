import * as z from 'zod';
import { compact, type Encoder, fieldsOf, formOf, type Output, type RunEventOf } from '../../kit.js';
import { betweenRows, errorOf, type InbrowserOptions, loseFields, nativeRow, strategyRows } from './encode.js';
import {
  type ModelUsage,
  type RuntimeState,
  runtimeState,
  type SessionEvent,
  type StrategyEvent,
  type ToolResult,
  type TurnMetrics,
  type Workspace,
  workspace as workspaceSchema,
} from './schema.js';

/** US dollars for a million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
}

export interface SessionOptions extends InbrowserOptions {
  /** Prices by requested model, for usage that has no cost of its own. Without one the cost is 0, an estimate. */
  readonly prices?: Readonly<Record<string, Price>>;
  /** The workspace that tool results patch. The default is the empty one that a session starts with. */
  readonly workspace?: Workspace;
  /** The runtime state that tool results patch. The default is the empty one. */
  readonly runtime?: RuntimeState;
}

const emptyWorkspace: Workspace = {
  presetId: '',
  rules: '',
  code: '',
  appSource: '',
  stitch: { projectId: null, latestScreenUrl: null, brief: null },
};

const emptyRuntime: RuntimeState = {
  terminal: [],
  runSummary: null,
  deploy: null,
  parseError: null,
  uiErrors: [],
  sandboxVersion: 0,
};

export function sessionEncoder(out: Output<SessionEvent>, options: SessionOptions): Encoder {
  let { workspace = emptyWorkspace, runtime = emptyRuntime } = options;
  const applyPatches = ({ workspacePatch, runtimePatch }: ToolResult) => {
    workspace = { ...workspace, ...workspacePatch };
    runtime = { ...runtime, ...runtimePatch };
    if (workspacePatch) out.emit({ kind: 'workspace_changed', workspace });
    if (runtimePatch) out.emit({ kind: 'runtime_changed', runtime });
  };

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
        out.emit(asSessionEvent(event, turnId, options, step));
        if (event.kind === 'tool_result' && !statesChanges) applyPatches(event.result);
      };
      const rows = strategyRows(run, out, options, write);
      return {
        ...rows,
        native: nativeRow('inbrowser-session', out),
        'run.start': () => out.emit({ kind: 'turn_started', turnId }),
        'run.end': (event) => (event.outcome === 'completed' ? out.emit({ kind: 'completed' }) : write(errorOf(event))),
        state: (event) => {
          const change = afterResult ? changeOf(event) : undefined;
          if (change) out.emit(change);
          else rows.state(event, undefined);
        },
      };
    },
  };
}

/** The published table of what each strategy event becomes. */
function asSessionEvent(
  event: StrategyEvent,
  turnId: string,
  { prices }: SessionOptions,
  step: RunEventOf<'step.end'> | undefined,
): SessionEvent {
  switch (event.kind) {
    case 'text':
    case 'thinking':
      return { kind: event.kind, turnId, chunk: event.chunk };
    case 'tool_call': {
      const { kind: _, id, ...call } = event;
      return { kind: 'tool_started', turnId, callId: id, ...call };
    }
    case 'tool_result':
      return { kind: 'tool_finished', turnId, callId: event.id, result: event.result };
    case 'turn_complete': {
      const { usage, details } = event;
      const price =
        prices && Object.hasOwn(prices, details.requestedModel) ? prices[details.requestedModel] : undefined;
      const metrics = { ...metricsOf(usage, price), ...fieldsOf(step, 'metrics') };
      return { kind: 'turn_completed', turnId, metrics, details };
    }
    case 'error':
      return { ...event, turnId };
    case 'custom':
      return compact({ kind: 'strategy_event', name: event.name, data: event.data });
  }
}

function metricsOf(usage: ModelUsage, price: Price | undefined): TurnMetrics {
  const { promptTokens, outputTokens, cachedTokens = 0, reasoningTokens = 0, costUsd } = usage;
  const uncached = Math.max(0, promptTokens - cachedTokens);
  const estimate = price ? uncached * price.input + cachedTokens * price.cacheRead + outputTokens * price.output : 0;
  return {
    tokensIn: promptTokens,
    tokensOut: outputTokens,
    tokensCached: cachedTokens,
    tokensReasoning: reasoningTokens,
    costUsd: costUsd ?? estimate / 1_000_000,
    costEstimated: costUsd === undefined,
  };
}

function changeOf({ name, value }: RunEventOf<'state'>): SessionEvent | undefined {
  if (name === 'workspace' && z.validate(workspaceSchema, value))
    return { kind: 'workspace_changed', workspace: value };
  if (name === 'runtime' && z.validate(runtimeState, value)) return { kind: 'runtime_changed', runtime: value };
  return undefined;
}
