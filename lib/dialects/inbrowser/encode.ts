// What the encoders of the three layers share.
import {
  type Call,
  compact,
  type Encoder,
  type EncoderContext,
  type Ending,
  failureMessage,
  fieldsOf,
  ignore,
  inCallOrder,
  isCall,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  safeArgs,
  type Usage,
} from '../../kit.js';
import { abortedMessage } from './conventions.js';
import type { ModelEvent, ModelUsage } from './schema.js';

export interface InbrowserOptions {
  /** The `requestedModel` of a step whose source names none. The default is `'unknown'`. */
  readonly model?: string;
}

/** The rows that write nothing in any of the three dialects. What they lose, the capabilities say. */
export const silentRows = {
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
export function callRows(run: RunState, out: EncoderContext, write: (call: ToolCall) => void) {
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

export function usageOf(usage: Usage | undefined, step: RunEventOf<'step.end'> | undefined): ModelUsage {
  return compact({
    promptTokens: usage?.input ?? 0,
    outputTokens: usage?.output ?? 0,
    cachedTokens: usage?.cacheRead,
    reasoningTokens: usage?.reasoning,
    costUsd: usage?.costUsd,
    ...fieldsOf(step, 'usage'),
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
