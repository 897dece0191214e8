/** Why a stream cannot be read. */
type DecodeErrorCode = 'invalid-event' | 'invalid-json';

/** Thrown inside a decoder, which turns it into a {@link DecodeError} by adding where it happened. */
export class InvalidEvent extends Error {
  readonly code: DecodeErrorCode;
  readonly type: string | undefined;
  readonly field: string | undefined;

  constructor(problem: string, where: { code?: DecodeErrorCode; type?: string; field?: string } = {}) {
    super(problem);
    this.code = where.code ?? 'invalid-event';
    this.type = where.type;
    this.field = where.field;
  }

  /** What is wrong, in words that hold none of the event's content. */
  get description(): string {
    const subject = this.type === undefined ? 'the record' : `"${this.type}"`;
    return this.field === undefined
      ? `${subject} ${this.message}`
      : `${subject} has a bad field "${this.field}": ${this.message}`;
  }
}

/** A record of a stream is not JSON, or is a known event in the wrong shape. */
export class DecodeError extends Error {
  override readonly name = 'DecodeError';
  readonly code: DecodeErrorCode;
  readonly dialect: string;
  /** Position of the record in the stream, from 0. */
  readonly index: number;
  /** The dotted path of the field at fault. */
  readonly field: string | undefined;

  constructor(dialect: string, index: number, cause: InvalidEvent) {
    super(`${dialect} event ${index}: ${cause.description}.`, { cause });
    this.code = cause.code;
    this.dialect = dialect;
    this.index = index;
    this.field = cause.field;
  }
}
