import * as z from 'zod/mini';
import { quote } from '../diagnostics.js';
import { parseExplained } from '../explain.js';
import { messageOf } from '../messageOf.js';
import { Validator } from '../validator.js';
import { ControlRecord } from '../wire/control.js';
import { runEventSchema } from './schema.js';

export const recordingHeader = { format: 'agent-rx-recording', version: 1 } as const;

const header = z.strictObject({
  format: z.literal(recordingHeader.format),
  version: z.literal(recordingHeader.version),
});
const anyHeader = z.object({ format: header.shape.format, version: z.number() });

/** Milliseconds since the recording began. */
const t = z.number().check(z.nonnegative());
const failure = z.strictObject({ name: z.string(), message: z.string(), code: z.optional(z.string()) });
const entries = {
  event: z.strictObject({ t, event: runEventSchema }),
  error: z.strictObject({ t, error: failure }),
  complete: z.strictObject({ t, complete: z.literal(true) }),
};

const eventEntry = new Validator(entries.event);

/** A line of a recording, after its header. An `error` or a `complete` is the last. */
export type RecordingEntry = z.infer<(typeof entries)[keyof typeof entries]>;

/** The input is not a recording that this version can read. */
export class RecordingError extends Error {
  override readonly name = 'RecordingError';
  readonly code = 'invalid-recording';
  /** Position of the record, from 0. The header is the first. */
  readonly index: number;

  constructor(index: number, problem: string) {
    super(`recording record ${index}: ${problem}.`);
    this.index = index;
  }
}

/** Parses the records of one recording, in order. */
export class RecordingReader {
  private index = -1;
  private ended = false;
  private readonly emit: (entry: RecordingEntry) => void;

  constructor(emit: (entry: RecordingEntry) => void) {
    this.emit = emit;
  }

  push(record: unknown): void {
    // The writer stopped in the middle of its last line.
    if (record instanceof ControlRecord && record.control.kind === 'cut') return;
    this.index++;
    if (record instanceof ControlRecord) this.refuse(unreadable(record));
    if (this.index === 0) return this.readHeader(record);
    if (this.ended) this.refuse('it comes after the end; a file holds one recording');
    if (eventEntry.accepts(record)) return this.emit(record);
    const has = (key: string) => typeof record === 'object' && record !== null && key in record;
    const entry = this.parse<RecordingEntry>(
      entries[has('error') ? 'error' : has('complete') ? 'complete' : 'event'],
      record,
    );
    this.ended = !('event' in entry);
    this.emit(entry);
  }

  complete(): void {
    if (this.index < 0) throw new RecordingError(0, 'there is no header, so this is not a recording');
  }

  private readHeader(record: unknown): void {
    const version = anyHeader.safeParse(record).data?.version;
    if (version === undefined) this.refuse(`it is not the header of an ${recordingHeader.format}`);
    if (version !== recordingHeader.version) {
      this.refuse(`the format is version ${version}, and this release reads version ${recordingHeader.version}`);
    }
    this.parse(header, record);
  }

  private parse<Value>(schema: z.ZodMiniType<Value>, record: unknown): Value {
    const parsed = parseExplained(schema, record);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    if (issue?.code === 'unrecognized_keys') this.refuse(`it has an unknown field ${quote(issue.keys[0] ?? '')}`);
    this.refuse(issue?.path.length ? `field ${quote(issue.path.join('.'))}: ${issue.message}` : 'it is not an object');
  }

  private refuse(problem: string): never {
    throw new RecordingError(this.index, problem);
  }
}

export function isRecordingHeader(record: unknown): boolean {
  return z.validate(anyHeader, record);
}

function unreadable({ control }: ControlRecord): string {
  if (control.kind === 'http-error') return `the response has status ${control.status}`;
  return control.kind === 'malformed' ? `line ${control.line} is not JSON` : 'it is not JSON';
}

/** What is kept of an error. Its stack and its cause are not. */
export function describeError(error: unknown): z.infer<typeof failure> {
  if (!(error instanceof Error)) return { name: 'Error', message: messageOf(error) };
  const { name, message } = error;
  return 'code' in error && typeof error.code === 'string' ? { name, message, code: error.code } : { name, message };
}

export function reviveError({ message, ...fields }: z.infer<typeof failure>): Error {
  return Object.assign(new Error(message), fields);
}
