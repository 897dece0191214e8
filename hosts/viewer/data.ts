// What the `view` command works out, and the page shows.
import type { Message } from '../../lib/events/message.js';
import type { Outcome, Usage } from '../../lib/events/schema.js';

export interface Mark {
  readonly kind: 'fault' | 'loss' | 'repair';
  readonly text: string;
}

export interface Row {
  readonly type: string;
  readonly json: string;
}

export interface SourceRow extends Row {
  readonly line: number;
  /** What it means, in a few words. */
  gist?: string;
  /** Milliseconds, where the stream says. */
  time?: number;
  /** The message that it changed, and which part of that. */
  place?: readonly [message: number, part: number];
  marks?: Mark[];
}

export interface TargetRow extends Row {
  /** The source row whose arrival wrote it. */
  readonly origin: number;
}

export type Tone = 'step' | 'input' | 'reasoning' | 'text' | 'tool' | 'subagent' | 'bad' | 'held';

/** Something that lasted from one source row to another, with the rows in which it was heard of. */
export interface Bar {
  tone: Tone;
  readonly rows: number[];
}

export interface Lane {
  readonly name: string;
  readonly bars: Bar[];
}

export interface ViewData {
  readonly name: string;
  readonly from: string;
  readonly to?: string;
  readonly outcome: Outcome;
  readonly usage?: Usage;
  /** Why the input could not be read to its end. */
  readonly failure?: string;
  readonly messages: readonly Message[];
  readonly lanes: readonly Lane[];
  readonly source: readonly SourceRow[];
  readonly target: readonly TargetRow[];
}
