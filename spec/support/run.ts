import { from } from 'rxjs';
import { Checking } from '../../lib/codec/checking.js';
import { dialects } from '../../lib/dialects/index.js';
import { decode, encode, summarize, translate } from '../../operators/index.js';

export const writable = Object.values(dialects).filter((dialect) => 'encoder' in dialect);

/** What a synchronous Observable gives, and how it ends. */
export function settle(source) {
  const result = { values: [], error: undefined, completed: false };
  source.subscribe({
    next: (value) => result.values.push(value),
    error: (error) => Object.assign(result, { error }),
    complete: () => Object.assign(result, { completed: true }),
  });
  return result;
}

export function collect(source) {
  const { values, error, completed } = settle(source);
  if (!completed) throw error ?? new Error('The source did not complete synchronously.');
  return values;
}

const now = () => 1_800_000_000_000;

/** Runs an operator over an array. The result is an array with the `diagnostics` and their `codes` beside it. */
function through(values, operatorWith) {
  const diagnostics = [];
  const output = collect(from(values).pipe(operatorWith({ now, onDiagnostic: (found) => diagnostics.push(found) })));
  const codes = diagnostics.map(({ code }) => code);
  return Object.defineProperties(output, { diagnostics: { value: diagnostics }, codes: { value: codes } });
}

export const decoded = (dialect, events, options?) =>
  through(events, (base) => decode(dialect, { ...base, ...options }));
export const encoded = (dialect, events, options?) =>
  through(events, (base) => encode(dialect, { ...base, ...options }));
export const translated = (source, target, events, options?) =>
  through(events, (base) => translate(source, target, { ...base, ...options }));

export const summaryOfRuns = (events) => collect(from(events).pipe(summarize()))[0];
export const summaryOf = (dialect, events) => summaryOfRuns(decoded(dialect, events));

export function violations(dialect, events) {
  const found = [];
  const checking = new Checking(dialect, {}, (violation) => found.push(violation));
  for (const event of events) checking.push(event);
  checking.complete();
  return found;
}

export const viaJson = (events) => JSON.parse(JSON.stringify(events));
export const ofType = (events, type) => events.filter((event) => (event.type ?? event.kind ?? event.subject) === type);
