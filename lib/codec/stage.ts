import { type DecodeOptions, Decoding } from './decode/decoding.js';
import type { Dialect, WritableDialect } from './dialect.js';
import { type EncodeOptions, Encoding } from './encode/encoding.js';

/** A synchronous step of a pipeline. The operators, the web streams and the command line all drive these. */
export interface Stage<In> {
  push(value: In): void;
  /** The source has completed. */
  complete?(): void;
  /** The source has failed, or `push` has thrown: emit whatever closes the output properly. */
  fail?(error: unknown): void;
}

export type TranslateOptions<Options = object> = DecodeOptions & EncodeOptions & Options;

/** A decoder feeding an encoder. */
export class Translation<Event, Options> implements Stage<unknown> {
  private readonly decoding: Decoding;
  private readonly encoding: Encoding<Event, Options>;

  constructor(
    from: Dialect,
    to: WritableDialect<Event, Options>,
    options: TranslateOptions<Options>,
    emit: (event: Event) => void,
  ) {
    const { onDiagnostic } = options;
    // The caller never sees the events in between, so the encoder's diagnostics name the source's position too.
    const relay: EncodeOptions['onDiagnostic'] = (found) => onDiagnostic?.({ ...found, index: this.decoding.index });
    const encoding = new Encoding(to, { ...options, onDiagnostic: relay }, emit);
    this.encoding = encoding;
    this.decoding = new Decoding(from, options, (event) => encoding.push(event));
  }

  push(record: unknown): void {
    this.decoding.push(record);
  }

  complete(): void {
    this.decoding.complete();
    this.encoding.complete();
  }

  fail(error: unknown): void {
    try {
      this.decoding.fail(error);
    } finally {
      this.encoding.fail(error);
    }
  }
}

/** Closes a stage's output after a failure. The first error is the one to report, so a second is not thrown. */
export function failStage(stage: Stage<never>, error: unknown): void {
  try {
    stage.fail?.(error);
  } catch {
    // Closing hit the same limit, or the same throwing callback, as the failure itself.
  }
}
