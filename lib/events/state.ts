import { type Json, parseJson } from '../json.js';
import type { RunEventOf, Usage } from './schema.js';
import { TextBuffer } from './textBuffer.js';

export type PartKind = 'text' | 'reasoning';

/** A text or reasoning block, as far as it has come. */
export class Part {
  readonly kind: PartKind;
  readonly id: string;
  /** Position among the blocks of its step. */
  readonly index: number;
  readonly start: RunEventOf<`${PartKind}.start`>;
  readonly buffer = new TextBuffer();
  open = true;
  signature: string | undefined;
  redacted: boolean | undefined;

  constructor(kind: PartKind, start: Part['start'], index: number) {
    this.kind = kind;
    this.id = start.id;
    this.index = index;
    this.start = start;
  }

  get text(): string {
    return this.buffer.toString();
  }
}

/** A tool call, from its first fragment to its result. */
export class Call {
  readonly kind = 'call';
  readonly id: string;
  readonly index: number;
  readonly start: RunEventOf<'tool.input.start' | 'tool.call'>;
  readonly buffer = new TextBuffer();
  name: string;
  /** Whether its arguments are still coming. */
  streaming = true;
  /** Whether its arguments were cut off. Such a call cannot run, though its source may still give it a failed result. */
  cut = false;
  args: Json = {};
  /** The arguments' text, when it was not JSON. */
  malformed: string | undefined;
  signature: string | undefined;
  /** Whether `tool.start` has come. */
  started = false;
  /** The arguments that the tool runs with, when an approver or a hook changed them. */
  edited: Json | undefined;
  /** The progress text so far. */
  output = '';
  private lastParse: { readonly length: number; readonly value: Json | undefined } | undefined;

  constructor(start: Call['start'], index: number) {
    this.id = start.id;
    this.index = index;
    this.start = start;
    this.name = start.name;
  }

  /** The arguments' JSON text, as streamed. */
  get input(): string {
    return this.buffer.toString();
  }

  /** The value of {@link input}, if that is JSON. It is parsed once, however many ask. */
  get parsed(): Json | undefined {
    const { length } = this.buffer;
    if (this.lastParse?.length !== length) this.lastParse = { length, value: parseJson(this.input) };
    return this.lastParse.value;
  }
}

export type Block = Part | Call;

/** One model call and its tools. */
export interface Step {
  readonly index: number;
  readonly start: RunEventOf<'step.start'>;
  readonly blocks: Block[];
  model: string | undefined;
  provider: string | undefined;
  usage: Usage | undefined;
  response: RunEventOf<'response.end'> | undefined;
}

/** What the lifecycle knows of an open run. It is live: read it while handling an event, and copy what you keep. */
export interface RunState {
  readonly id: string;
  readonly start: RunEventOf<'run.start'>;
  readonly parent: RunState | undefined;
  /** The step in progress. */
  readonly step: Step | undefined;
  /** How many steps have started. */
  readonly steps: number;
  /** The calls that have no result yet. */
  readonly calls: ReadonlyMap<string, Call>;
  /** The approval requests that have no decision yet. */
  readonly approvals: ReadonlyMap<string, RunEventOf<'approval.request'>>;
}

/** What an event is about: the lifecycle hands it on with the event, already updated. */
export type SubjectOf<Type extends string> = Type extends `${PartKind}.${string}`
  ? Part
  : Type extends `tool.${string}` | `approval.${string}`
    ? Call
    : Type extends 'signature'
      ? Block
      : Type extends `step.${string}` | 'response.end'
        ? Step
        : undefined;

export function isCall(block: Block): block is Call {
  return block.kind === 'call';
}
