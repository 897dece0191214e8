// What a session makes of its strategy's events. The session encoder and `strategyToSession` are both built on it.
import { compact, type JsonObject } from '../../kit.js';
import type {
  ModelUsage,
  RuntimeState,
  SessionEvent,
  StrategyEvent,
  ToolResult,
  TurnMetrics,
  Workspace,
} from './schema.js';

/** US dollars for a million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  /** The default is the price of `input`. */
  readonly cacheRead?: number;
}

export interface SessionSetup {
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

/** The workspace and the runtime state. A patch makes a new object, so one that was handed out never changes. */
export class SessionState {
  workspace: Workspace;
  runtime: RuntimeState;

  constructor({ workspace = emptyWorkspace, runtime = emptyRuntime }: SessionSetup) {
    this.workspace = workspace;
    this.runtime = runtime;
  }

  /** Applies a result's patches, which are shallow, and emits the event for each. */
  patch({ workspacePatch, runtimePatch }: ToolResult, emit?: (event: SessionEvent) => void): void {
    if (workspacePatch) {
      this.workspace = { ...this.workspace, ...workspacePatch };
      emit?.({ kind: 'workspace_changed', workspace: this.workspace });
    }
    if (runtimePatch) {
      this.runtime = { ...this.runtime, ...runtimePatch };
      emit?.({ kind: 'runtime_changed', runtime: this.runtime });
    }
  }
}

/** The published table of what each strategy event becomes. */
export function asSessionEvent(
  event: StrategyEvent,
  turnId: string,
  { prices }: SessionSetup,
  otherMetrics?: JsonObject,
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
      const metrics = { ...metricsOf(usage, price), ...otherMetrics };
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
  const { input = 0, output = 0, cacheRead = input } = price ?? {};
  const estimate = uncached * input + cachedTokens * cacheRead + outputTokens * output;
  return {
    tokensIn: promptTokens,
    tokensOut: outputTokens,
    tokensCached: cachedTokens,
    tokensReasoning: reasoningTokens,
    costUsd: costUsd ?? estimate / 1_000_000,
    costEstimated: costUsd === undefined,
  };
}
