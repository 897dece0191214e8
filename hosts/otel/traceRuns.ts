import { context, trace } from '@opentelemetry/api';
import { defer, type MonoTypeOperatorFunction, tap } from 'rxjs';
import type { RunEvent } from '../../lib/events/schema.js';
import { wellFormed } from '../../operators/support/wellFormed.js';
import { RunSpans, type TraceOptions } from './runSpans.js';

/**
 * Passes events on, and records OpenTelemetry spans under the GenAI conventions: one for each agent, model call and
 * tool. A top-level run's parent is the span that was active at subscription.
 *
 * @example
 * agent.run('Tidy up').pipe(traceRuns());
 * // invoke_agent  [---------------------------]
 * // chat           [------]          [-------]
 * // execute_tool           [--------]
 */
export function traceRuns(options: TraceOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  return (source) =>
    defer(() => {
      const { tracer = trace.getTracer('agent-rx'), captureContent = false } = options;
      const outer = context.active();
      const runs = new Map<string | undefined, RunSpans>();

      function next(event: RunEvent): void {
        if (event.type === 'run.start') {
          const parent = runs.get(event.parent?.run)?.contextFor(event.parent?.call) ?? outer;
          runs.set(event.run, new RunSpans(event, parent, { tracer, captureContent }));
        }
        runs.get(event.run)?.push(event);
        if (event.type === 'run.end') runs.delete(event.run);
      }

      function unsubscribe(): void {
        for (const run of [...runs.values()].reverse()) run.end({ outcome: 'aborted' });
      }

      return source.pipe(wellFormed(), tap({ next, unsubscribe }));
    });
}
