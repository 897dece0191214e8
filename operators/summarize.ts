import type { OperatorFunction } from 'rxjs';
import type { RunEvent } from '../lib/events/schema.js';
import { Summarizer, type Summary } from '../lib/events/summary.js';
import { stateful } from './support/stateful.js';

/**
 * Emits once, at completion, what the top-level agent said and did: its text, reasoning, tool calls, outcome and usage.
 *
 * @example
 * events.pipe(summarize());
 * // in:  -run.start-Hel-lo-run.end-|
 * // out: --------------------------({ text: 'Hello', outcome: 'completed', … } |)
 */
export function summarize(): OperatorFunction<RunEvent, Summary> {
  return stateful((emit) => {
    const summarizer = new Summarizer();
    return { push: (event) => summarizer.push(event), complete: () => emit(summarizer.result()) };
  });
}
