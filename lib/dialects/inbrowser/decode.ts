import {
  aborted,
  completed,
  type Decoder,
  failed,
  isJsonObject,
  type Json,
  type JsonObject,
  type Lane,
  type RunWriter,
  readStatus,
  runEventSchema,
  type Table,
  textContent,
  type Usage,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import {
  abandonedMark,
  abortedMessage,
  carriedPrefix,
  carriedTypes,
  malformedText,
  StrategyProgress,
} from './conventions.js';
import type { ModelEvent, ModelUsage, SessionEvent, StrategyEvent, ToolResult, TurnDetails } from './schema.js';

type Milestone = { name: string; data?: Json };
type Failure = Extract<ModelEvent, { kind: 'error' }>;

export function modelDecoder(lane: Lane): Decoder<Table<ModelEvent, 'kind'>> {
  const run = () => lane.open ?? lane.start();
  return {
    on: {
      text: (event) => run().parts.say('text', event.text),
      thinking: (event) => run().parts.say('reasoning', event.text),
      tool_call: (event) => requestTool(run(), event.id, event),
      usage: (event) => {
        const { usage, others } = readUsage(event.usage);
        run().respond();
        run().emit({ type: 'usage', usage });
        run().endStep({ fields: { usage: others }, form: { reported: true } });
        lane.end(completed);
      },
      error: (event) => {
        run();
        fail(lane, event);
      },
    },
  };
}

export function strategyDecoder(lane: Lane): Decoder<Table<StrategyEvent, 'kind'>> {
  const steps = stepReader();
  const progress = new StrategyProgress();
  const runOf = (event: StrategyEvent) => {
    const run = lane.open ?? lane.start();
    progress.note(event);
    run.endsAs = progress.atRest ? completed : undefined;
    return run;
  };
  return {
    on: {
      text: (event) => runOf(event).parts.say('text', event.chunk),
      thinking: (event) => runOf(event).parts.say('reasoning', event.chunk),
      tool_call: (event) => requestTool(runOf(event), event.id, event),
      tool_result: (event) => finishTool(runOf(event), event.id, event.result),
      turn_complete: (event) => {
        const { usage, others } = readUsage(event.usage);
        steps.end(runOf(event), usage, event.details, { usage: others });
      },
      custom: (event) => steps.milestone(runOf(event), event),
      error: (event) => {
        runOf(event);
        fail(lane, event);
      },
    },
  };
}

export function sessionDecoder(lane: Lane): Decoder<Table<SessionEvent, 'kind'>> {
  const steps = stepReader();
  return {
    on: {
      turn_started: (event) => lane.start({ form: { turnId: event.turnId } }),
      text: (event) => lane.run.parts.say('text', event.chunk),
      thinking: (event) => lane.run.parts.say('reasoning', event.chunk),
      tool_started: (event) => requestTool(lane.run, event.callId, event),
      tool_finished: (event) => finishTool(lane.run, event.callId, event.result),
      workspace_changed: (event) => lane.run.emit({ type: 'state', name: 'workspace', value: event.workspace }),
      runtime_changed: (event) => lane.run.emit({ type: 'state', name: 'runtime', value: event.runtime }),
      turn_completed: ({ metrics, details }) => {
        const { tokensIn, tokensOut, tokensCached, tokensReasoning, costUsd, costEstimated, ...others } = metrics;
        const usage: Usage = {
          input: tokensIn,
          output: tokensOut,
          cacheRead: tokensCached || undefined,
          reasoning: tokensReasoning || undefined,
          // An estimate of zero means that no price was known.
          costUsd: costUsd === 0 && costEstimated !== false ? undefined : costUsd,
        };
        const estimate = costUsd !== 0 && costEstimated ? { costEstimated } : undefined;
        steps.end(lane.run, usage, details, { metrics: unlessEmpty({ ...others, ...estimate }) });
      },
      strategy_event: (event) => steps.milestone(lane.run, event),
      error: (event) => fail(lane, event),
      completed: () => lane.end(completed),
    },
  };
}

/** What the strategy and the session have in common: a step's accounting comes after its tools. */
function stepReader() {
  let abandonedIn: RunWriter | undefined;
  return {
    end(run: RunWriter, usage: Usage, details: TurnDetails, fields: Record<string, JsonObject | undefined>): void {
      const { requestedModel, ...others } = details;
      const model = unlessUnknown(requestedModel);
      if (!run.state.step) run.startStep({ model });
      run.emit({ type: 'usage', usage, model });
      const abandoned = abandonedIn === run || undefined;
      run.endStep({ model, abandoned, fields: { ...fields, details: unlessEmpty(others) }, form: { reported: true } });
      abandonedIn = undefined;
    },
    milestone(run: RunWriter, { name, data }: Milestone): void {
      if (name === abandonedMark) abandonedIn = run;
      else run.emit(carriedEvent({ name, data }) ?? { type: 'custom', name, data });
    },
  };
}

function carriedEvent({ name, data }: Milestone) {
  const type = carriedTypes.find((carried) => name === carriedPrefix + carried);
  if (!type || !isJsonObject(data)) return undefined;
  const { run: _, extra, ...event } = runEventSchema.safeParse({ ...data, type, run: '' }).data ?? {};
  return 'type' in event && !extra ? event : undefined;
}

function requestTool(run: RunWriter, id: string, call: { name: string; args?: Json; signature?: string }): void {
  const { name, args = {}, signature } = call;
  run.calls.request({ id, name, args, signature, malformed: malformedText(args) });
}

function finishTool(run: RunWriter, id: string, { ok, summary, data, ...patches }: ToolResult): void {
  const call = run.calls.resolve(id, undefined);
  if (!call) return run.report.repair('stray-event', 'A call was given a second result; the first stands.');
  run.endResponse();
  const { status, details } = readStatus(!ok, data);
  const fields = { result: unlessEmpty(patches) };
  run.emit({ type: 'tool.result', id: call.id, status, content: textContent(summary), data: details, fields });
}

function readUsage({ promptTokens, outputTokens, cachedTokens, reasoningTokens, costUsd, ...others }: ModelUsage) {
  const usage = { input: promptTokens, output: outputTokens, cacheRead: cachedTokens, reasoning: reasoningTokens };
  return { usage: { ...usage, costUsd }, others: unlessEmpty(others) };
}

function fail(lane: Lane, { message, code, retryable, details }: Failure): void {
  const ending = message === abortedMessage ? aborted : failed(message, code);
  lane.end(ending, { fields: { error: unlessEmpty({ code: ending.error ? undefined : code, retryable, details }) } });
}
