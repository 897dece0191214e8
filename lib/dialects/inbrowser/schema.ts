// The three event streams of @inbrowser/agent, as its published event reference gives them.
// Nested types follow 0.2.0; `code`, `retryable` and `details` on errors come from later source.
import * as z from 'zod/mini';
import { json, jsonObject } from '../../kit.js';

export const modelUsage = z.object({
  promptTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.optional(z.number()),
  reasoningTokens: z.optional(z.number()),
  costUsd: z.optional(z.number()),
});

export const turnMetrics = z.object({
  tokensIn: z.number(),
  tokensOut: z.number(),
  tokensCached: z.number(),
  tokensReasoning: z.number(),
  costUsd: z.number(),
  costEstimated: z.optional(z.boolean()),
  isByok: z.optional(z.boolean()),
});

export const turnDetails = z.object({
  requestedModel: z.string(),
  servedModel: z.optional(z.string()),
  fingerprint: z.optional(z.string()),
  routing: z.optional(jsonObject),
});

export const workspace = z.object({
  presetId: z.string(),
  rules: z.string(),
  code: z.string(),
  appSource: z.string(),
  stitch: z.object({
    projectId: z.nullable(z.string()),
    latestScreenUrl: z.nullable(z.string()),
    brief: z.nullable(z.string()),
  }),
});

const position = { line: z.optional(z.number()), column: z.optional(z.number()) };

const terminalSection = z.object({
  id: z.string(),
  kind: z.enum(['run', 'deploy', 'system']),
  title: z.string(),
  timestamp: z.number(),
  entries: z.array(
    z.object({
      level: z.enum(['info', 'warn', 'error', 'denial']),
      message: z.string(),
      path: z.optional(z.string()),
      detail: z.optional(json),
    }),
  ),
});

const runSummary = z.object({
  ok: z.boolean(),
  durationMs: z.number(),
  docsTouched: z.number(),
  errors: z.number(),
  message: z.optional(z.string()),
});

const deployState = z.object({
  ok: z.boolean(),
  messages: z.array(z.object({ severity: z.enum(['info', 'warn', 'error']), text: z.string(), ...position })),
  timestamp: z.number(),
});

const parseError = z.object({
  message: z.string(),
  line: z.number(),
  column: z.number(),
  expected: z.optional(z.string()),
});

const uiError = z.object({
  source: z.enum(['compile', 'runtime', 'render']),
  message: z.string(),
  denialContext: z.optional(jsonObject),
  code: z.optional(z.string()),
  ...position,
});

export const runtimeState = z.object({
  terminal: z.array(terminalSection),
  runSummary: z.nullable(runSummary),
  deploy: z.nullable(deployState),
  parseError: z.nullable(parseError),
  uiErrors: z.array(uiError),
  sandboxVersion: z.number(),
});

export const toolResult = z.object({
  ok: z.boolean(),
  summary: z.string(),
  data: z.optional(json),
  workspacePatch: z.optional(z.partial(workspace)),
  runtimePatch: z.optional(z.partial(runtimeState)),
});

const event = <const Kind extends string, Shape extends z.core.$ZodShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

// `args` is typed `unknown` upstream, and `undefined` does not survive JSON.
const call = { name: z.string(), args: z.optional(json), signature: z.optional(z.string()) };
const milestone = { name: z.string(), data: z.optional(json) };
const failure = {
  message: z.string(),
  code: z.optional(z.string()),
  retryable: z.optional(z.boolean()),
  details: z.optional(jsonObject),
};

export const modelEvent = z.discriminatedUnion('kind', [
  event('text', { text: z.string() }),
  event('thinking', { text: z.string() }),
  event('tool_call', { id: z.string(), ...call }),
  event('usage', { usage: modelUsage }),
  event('error', failure),
]);

export const strategyEvent = z.discriminatedUnion('kind', [
  event('text', { chunk: z.string() }),
  event('thinking', { chunk: z.string() }),
  event('tool_call', { id: z.string(), ...call }),
  event('tool_result', { id: z.string(), result: toolResult }),
  event('turn_complete', { usage: modelUsage, details: turnDetails }),
  event('error', failure),
  event('custom', milestone),
]);

const turnId = z.string();

export const sessionEvent = z.discriminatedUnion('kind', [
  event('turn_started', { turnId }),
  event('text', { turnId, chunk: z.string() }),
  event('thinking', { turnId, chunk: z.string() }),
  event('tool_started', { turnId, callId: z.string(), ...call }),
  event('tool_finished', { turnId, callId: z.string(), result: toolResult }),
  event('workspace_changed', { workspace }),
  event('runtime_changed', { runtime: runtimeState }),
  event('turn_completed', { turnId, metrics: turnMetrics, details: turnDetails }),
  event('error', { turnId: z.optional(turnId), ...failure }),
  event('completed', {}),
  event('strategy_event', milestone),
]);

export type ModelEvent = z.infer<typeof modelEvent>;
export type StrategyEvent = z.infer<typeof strategyEvent>;
export type SessionEvent = z.infer<typeof sessionEvent>;
export type ModelUsage = z.infer<typeof modelUsage>;
export type TurnMetrics = z.infer<typeof turnMetrics>;
export type TurnDetails = z.infer<typeof turnDetails>;
export type ToolResult = z.infer<typeof toolResult>;
export type Workspace = z.infer<typeof workspace>;
export type RuntimeState = z.infer<typeof runtimeState>;
