// The interfaces of @inbrowser/agent, as far as the layers use them. They are structural, so its own objects fit.
import type { ModelEvent, SessionEvent, StrategyEvent } from '../dialects/inbrowser/schema.js';
import type { Json } from '../json.js';

/** An event as a live source may type it: with `unknown` wherever ours has JSON. */
export type Live<Value> = [Json] extends [Value]
  ? unknown
  : Value extends object
    ? { readonly [Key in keyof Value]: Live<Value[Key]> }
    : Value;

export interface ModelToolCall {
  readonly id: string;
  readonly name: string;
  readonly args: unknown;
  /** An opaque value that the provider wants back with the call, such as Gemini's `thoughtSignature`. */
  readonly signature?: string;
}

export interface ModelMessage {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly text?: string;
  readonly toolCalls?: ModelToolCall[];
  /** With `name` and `resultJson`, for a `tool` message: the call that it answers. */
  readonly toolCallId?: string;
  readonly name?: string;
  /** The `ToolResult`, as JSON. */
  readonly resultJson?: string;
}

export interface ToolSpec {
  readonly type: 'function';
  /** `parameters` is a JSON Schema. */
  readonly function: { readonly name: string; readonly description: string; readonly parameters: unknown };
}

export interface Sampling {
  readonly temperature?: number;
  readonly topP?: number;
  readonly topK?: number;
  readonly reasoningEffort?: 'off' | 'low' | 'medium' | 'high';
}

export interface ModelRequest extends Sampling {
  readonly messages: ModelMessage[];
  readonly tools: ToolSpec[];
  readonly toolUseEnabled: boolean;
}

/** One model behind one provider. Each `chat` is one call, which ends with `usage` or `error`. */
export interface ModelClient<Event = Live<ModelEvent>> {
  /** Usually `<provider>:<model>`. */
  readonly id: string;
  readonly supportsTools: boolean;
  chat(request: ModelRequest, signal: AbortSignal): AsyncIterable<Event>;
}

/** A way to answer one prompt, with any number of model calls and tools. */
export interface AgentStrategy<Input, Event = Live<StrategyEvent>> {
  readonly id: string;
  run(input: Input, signal: AbortSignal): AsyncIterable<Event>;
}

/** One conversation, as a host sees it. */
export interface AgentSession<Event = Live<SessionEvent>> {
  submit(prompt: string, signal?: AbortSignal): AsyncIterable<Event>;
  /** Aborts whatever has been submitted and has not ended. */
  cancel(): void;
}
