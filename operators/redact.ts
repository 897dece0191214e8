import type { MonoTypeOperatorFunction } from 'rxjs';
import type { RunEvent } from '../lib/events/schema.js';
import { RunRedactor } from '../lib/redaction/runRedactor.js';
import { Scrubber } from '../lib/redaction/scrubber.js';
import { findersFor, type Secret } from '../lib/redaction/secrets.js';
import { type ReportOptions, reporting } from './support/reporting.js';

interface RedactOptions extends ReportOptions {
  /** What stands in for a secret. The default is `[REDACTED]`. */
  readonly replacement?: string;
}

/**
 * Replaces secrets wherever a run event can hold one: text, reasoning, prompts, arguments and their streamed JSON,
 * progress, results, approvals, state, errors, `custom` and `extra`. Only text that could still become a secret is held
 * back. `native` events are dropped, since their pieces cannot be joined, and so is the signature of a part that was
 * changed; both are reported. An error that the source throws is passed on as it is.
 *
 * @example
 * events.pipe(redact(['sk-123']));
 * // in:  -'Use s'-'k-1'-'23 now'---------|
 * // out: -'Use '--------'[REDACTED] now'-|
 */
export function redact(secrets: readonly Secret[], options: RedactOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const scrubber = new Scrubber(findersFor(secrets), options.replacement);
  return reporting('redact', options, (emit, report) => () => new RunRedactor(scrubber, emit, report).push);
}
