import type * as z from 'zod/mini';
import { messageOf } from '../messageOf.js';

/** What every failure on the bus extends. It names the subject, and its text holds no payload. */
export class BusError extends Error {
  override readonly name: string = 'BusError';
  readonly subject: string;

  constructor(subject: string, message: string, options?: ErrorOptions) {
    super(`${subject}: ${message}`, options);
    this.subject = subject;
  }
}

/** A payload or a response does not fit its subject's schema. `cause` is zod's error, with every issue. */
export class BusValidationError extends BusError {
  override readonly name = 'BusValidationError';
  /** The dotted path of the first fault, such as `payload.toolName`. */
  readonly field: string;

  constructor(subject: string, part: 'payload' | 'response', cause: z.core.$ZodError) {
    const [issue] = cause.issues;
    const field = [part, ...(issue?.path ?? [])].map(String).join('.');
    super(subject, `${field} is not valid. ${issue?.message}`, { cause });
    this.field = field;
  }
}

/** No handler took a request: there is none, or each one's filter missed or it passed. */
export class NoHandlerError extends BusError {
  override readonly name = 'NoHandlerError';

  constructor(subject: string) {
    super(subject, 'no handler took the request.');
  }
}

/** A request was not answered in time. */
export class BusTimeoutError extends BusError {
  override readonly name = 'BusTimeoutError';
  readonly timeout: number;

  constructor(subject: string, timeout: number) {
    super(subject, `no answer came within ${timeout} ms.`);
    this.timeout = timeout;
  }
}

/** A request's handler threw. `cause` is what it threw. */
export class HandlerError extends BusError {
  override readonly name = 'HandlerError';

  constructor(subject: string, cause: unknown) {
    super(subject, `the handler failed. ${messageOf(cause)}`, { cause });
  }
}
