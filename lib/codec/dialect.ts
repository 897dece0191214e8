import type * as z from 'zod/mini';
import type { Decoding } from './decode/decoding.js';
import type { Lane } from './decode/lane.js';
import type { Capability } from './encode/capabilities.js';
import type { Encoder, Output } from './encode/output.js';
import type { EventSchema, KindUnion } from './schemas.js';
import type { AnyTable, Table } from './table.js';

/** A decoder: what each wire event means. It is made afresh for each stream. */
export interface Decoder<Rows = AnyTable> {
  readonly on: Rows;
  /** Called when the source stops, or fails outside any event, before open runs are closed: write whatever is still held back. */
  flush?(): void;
  /** Called for an SSE stream's `[DONE]` marker. */
  done?(): void;
}

/** Reports that an order rule is broken unless the condition holds, and returns the condition. */
export type Expect = (condition: boolean, rule: string) => boolean;

/** A dialect's order rules, made afresh for each stream that is checked. */
export interface Rules<Rows = AnyTable> {
  readonly on: Rows;
  /** Called for an SSE stream's `[DONE]` marker. */
  done?(): void;
  end(): void;
}

interface Description {
  /** The name used on the command line, in errors and in the tags of `native` events and `extra`. */
  readonly id: string;
  readonly description: string;
  /** How the events are usually written: JSON Lines (the default), server-sent events, or those and then `[DONE]`. */
  readonly framing?: 'jsonl' | 'sse' | 'sse-done';
  /** Other dialects with the same wire types, whose `extra` and `native` events this one can take. */
  readonly kin?: readonly string[];
  /** Other dialects with other events but the same nested types. This one can take their `extra`, and no more. */
  readonly cousins?: readonly string[];
  /** The field that holds an event's real payload. Unknown types and fields in there are treated as at the top. */
  readonly body?: string;
  /** Enum fields to which a vendor may add values: the decoder is given the new value, and `check` reports it. */
  readonly openFields?: readonly string[];
  /** A cheaper schema to decode with, which skips what the decoder never reads. */
  readonly readSchema?: EventSchema;
  /** Makes a function that takes events out of a transport's envelope. It returns `undefined` for a keep-alive. */
  unwrap?(): (record: unknown) => unknown;
}

/** A dialect that can be read. Make one with {@link defineDialect}. */
export interface Dialect<Event = unknown> extends Description {
  readonly schema: EventSchema & z.core.$ZodType<Event>;
  decoder(lane: Lane, stream: Decoding): Decoder;
  rules?(expect: Expect): Rules;
}

interface Writing<Event, Options> {
  /** What the encoder can express. Anything else in a stream is reported as lost. */
  readonly capabilities: readonly Capability[];
  /** Whether a tool can report while the model is still answering. By default its events wait for `response.end`. */
  readonly toolsOverlap?: boolean;
  encoder(out: Output<Event>, options: Options): Encoder;
}

/** A dialect that can be read and written. `Options` are its encoder's own, all optional. */
export interface WritableDialect<Event = unknown, Options = object> extends Dialect, Writing<Event, Options> {}

/** The decoder table for a schema: a row for each of its events. */
export type Rows<Schema extends EventSchema> = Schema extends KindUnion
  ? { readonly [Kind in keyof Schema['kinds']]: (event: z.infer<Schema['kinds'][Kind]>) => void }
  : Schema extends z.core.$ZodDiscriminatedUnion
    ? Table<z.infer<Schema>, Schema['_zod']['def']['discriminator'] & keyof z.infer<Schema>>
    : never;

interface Definition<Schema extends EventSchema> extends Description {
  /** Every event of the dialect, as a discriminated union of plain objects, or a `byKind` of them. */
  readonly schema: Schema;
  decoder(lane: Lane, stream: Decoding): Decoder<Rows<Schema>>;
  rules?(expect: Expect): Rules<Partial<Rows<Schema>>>;
}

/**
 * Defines a dialect from its schema, a decoder table and, if it can be written, an encoder table.
 * Each table is checked against its union, so a missing row fails to compile. Nothing is registered anywhere.
 */
export function defineDialect<Schema extends EventSchema, Event = z.infer<Schema>, Options = object>(
  definition: Definition<Schema> & Writing<Event, Options>,
): WritableDialect<Event, Options> & { readonly schema: Schema };
export function defineDialect<Schema extends EventSchema>(
  definition: Definition<Schema> & { readonly encoder?: never },
): Dialect<z.infer<Schema>>;
export function defineDialect(definition: Description): Description {
  return Object.freeze({ ...definition });
}

export function isWritable(dialect: Dialect): dialect is WritableDialect {
  return 'encoder' in dialect;
}

/** Whether an event of the dialect with this id is also one of `dialect`. */
export function isKin(dialect: Description, tag: string | undefined): boolean {
  return tag !== undefined && (tag === dialect.id || (dialect.kin?.includes(tag) ?? false));
}

/** Whether `dialect` can read the notes that the dialect with this id took. */
export function isOwn(dialect: Description, tag: string | undefined): boolean {
  return isKin(dialect, tag) || (tag !== undefined && (dialect.cousins?.includes(tag) ?? false));
}
