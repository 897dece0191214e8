import { from, type Observable, type OperatorFunction } from 'rxjs';
import type { Dialect, WritableDialect } from '../../../lib/codec/dialect.js';
import type { TranslateOptions } from '../../../lib/codec/stage.js';
import type { Diagnostic } from '../../../lib/diagnostics.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { Summarizer, type Summary } from '../../../lib/events/summary.js';
import { decode } from '../../../operators/decode.js';
import { encode } from '../../../operators/encode.js';
import { translate } from '../../../operators/translate.js';

/** What came out of an operator, and what it reported. */
export interface Trip<Event> {
  readonly events: Event[];
  readonly diagnostics: Diagnostic[];
}

/** What a synchronous Observable gives, and how it ends. */
export function settle<Value>(source: Observable<Value>): { values: Value[]; error: unknown; completed: boolean } {
  const values: Value[] = [];
  const result = { values, error: undefined, completed: false };
  source.subscribe({
    next: (value) => values.push(value),
    error: (error: unknown) => Object.assign(result, { error }),
    complete: () => Object.assign(result, { completed: true }),
  });
  return result;
}

export function collect<Value>(source: Observable<Value>): Value[] {
  const { values, error, completed } = settle(source);
  if (!completed) throw error ?? new Error('The source did not complete synchronously.');
  return values;
}

const now = () => 1_800_000_000_000;

function through<In, Out>(
  values: readonly In[],
  operator: (base: TranslateOptions) => OperatorFunction<In, Out>,
): Trip<Out> {
  const diagnostics: Diagnostic[] = [];
  const events = collect(from(values).pipe(operator({ now, onDiagnostic: (found) => diagnostics.push(found) })));
  return { events, diagnostics };
}

export function decoded(dialect: Dialect, events: readonly unknown[], options?: TranslateOptions): Trip<RunEvent> {
  return through(events, (base) => decode(dialect, { ...base, ...options }));
}

export function encoded(
  dialect: WritableDialect,
  events: readonly RunEvent[],
  options?: TranslateOptions,
): Trip<unknown> {
  return through(events, (base) => encode(dialect, { ...base, ...options }));
}

export function translated(
  source: Dialect,
  target: WritableDialect,
  events: readonly unknown[],
  options?: TranslateOptions,
): Trip<unknown> {
  return through(events, (base) => translate(source, target, { ...base, ...options }));
}

export function summaryOfRuns(events: readonly RunEvent[]): Summary {
  const summarizer = new Summarizer();
  for (const event of events) summarizer.push(event);
  return summarizer.result();
}

export function summaryOf(dialect: Dialect, events: readonly unknown[]): Summary {
  return summaryOfRuns(decoded(dialect, events).events);
}
