import {
  asObject,
  type Block,
  type Call,
  compact,
  failureMessage,
  fieldsOf,
  finalContent,
  formOf,
  type RunEventOf,
  type Step,
  type StopReason,
  splitInput,
  type Usage,
  unknownName,
} from '../../kit.js';
import type { AssistantMessage, ToolCall, StopReason as WireStop, Usage as WireUsage } from './schema.js';
import { rawStopNames } from './stops.js';

export interface PiOptions {
  /** The `api` of assistant messages that come from another dialect. The default is `'unknown'`. */
  readonly api?: string;
  /** The provider of a step whose source names none. The default is `'unknown'`. */
  readonly provider?: string;
  /** The model of a step whose source names none. The default is `'unknown'`. */
  readonly model?: string;
}

type WireBlock = AssistantMessage['content'][number];

const stops: Record<StopReason, WireStop> = {
  end: 'stop',
  'tool-use': 'toolUse',
  length: 'length',
  refusal: 'stop',
  pause: 'stop',
  error: 'error',
  aborted: 'aborted',
  truncated: 'error',
};

/** An assistant message being written. Snapshots share every block but the one that changed, and never change. */
export class Draft {
  private latest: AssistantMessage;
  private readonly idOf: (call: Call) => string;

  constructor(
    origin: Pick<Step, 'model' | 'provider'> & { start?: Step['start'] },
    timestamp: number,
    options: PiOptions,
    idOf: (call: Call) => string,
  ) {
    this.idOf = idOf;
    this.latest = {
      role: 'assistant',
      content: [],
      api: options.api ?? unknownName,
      provider: origin.provider ?? options.provider ?? unknownName,
      model: origin.model ?? options.model ?? unknownName,
      usage: writeUsage(undefined, undefined),
      stopReason: 'pending',
      timestamp,
      ...fieldsOf(origin.start, 'message'),
    };
  }

  get snapshot(): AssistantMessage {
    return this.latest;
  }

  /** The draft with a block as it now stands. */
  update(block: Block): AssistantMessage {
    const { role, api, provider, model, usage, stopReason, timestamp } = this.latest;
    const content = this.latest.content.slice();
    content[block.index] = this.writeBlock(block);
    // Spelled out, since this runs for every delta and a spread costs ten times as much.
    this.latest = { role, content, api, provider, model, usage, stopReason, timestamp };
    return this.latest;
  }

  finish(
    response: Omit<RunEventOf<'response.end'>, 'type' | 'run'>,
    step: Partial<Step>,
    usage: Usage | undefined,
  ): AssistantMessage {
    const { stop = 'end', rawStop, error, at } = response;
    const content = finalContent(step.blocks ?? [], response.extra, (block) => this.writeBlock(block));
    const wantsTools = response.stop === undefined && content.some(({ type }) => type === 'toolCall');
    return compact({
      ...this.latest,
      content,
      provider: step.provider ?? this.latest.provider,
      model: step.model ?? this.latest.model,
      usage: writeUsage(usage, response),
      stopReason: formOf(response).deferred ? 'deferred' : wantsTools ? 'toolUse' : stops[stop],
      rawStopReason: formOf(response).deferred ? rawStop : (rawStop ?? rawStopNames[stop]),
      errorMessage:
        stop === 'error' || stop === 'truncated' ? failureMessage({ outcome: stop, error }) : error?.message,
      timestamp: at ?? this.latest.timestamp,
      ...fieldsOf(response, 'message'),
    });
  }

  writeCall(call: Call): ToolCall {
    return compact({
      type: 'toolCall',
      id: this.idOf(call),
      name: call.name,
      arguments: asObject(call.args),
      thoughtSignature: call.signature,
      argumentsError: call.malformed === undefined ? undefined : 'The arguments are not valid JSON.',
    });
  }

  private writeBlock(block: Block): WireBlock {
    if (block.kind === 'call') return this.writeCall(block);
    const { kind, text, signature, redacted } = block;
    if (signature === undefined) return kind === 'text' ? { type: 'text', text } : { type: 'thinking', thinking: text };
    return kind === 'text'
      ? { type: 'text', text, textSignature: signature }
      : compact({ type: 'thinking', thinking: text, thinkingSignature: signature, redacted });
  }
}

function writeUsage(
  usage: Usage | undefined,
  response: Pick<RunEventOf<'response.end'>, 'extra'> | undefined,
): WireUsage {
  const { uncached, cacheRead, cacheWrite } = splitInput(usage);
  const { input = 0, output = 0, reasoning, costUsd: total = 0 } = usage ?? {};
  return compact({
    input: uncached,
    output,
    cacheRead,
    cacheWrite,
    reasoning,
    totalTokens: input + output,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total, ...fieldsOf(response, 'cost') },
    ...fieldsOf(response, 'usage'),
  });
}
