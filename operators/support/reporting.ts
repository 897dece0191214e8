import type { MonoTypeOperatorFunction } from 'rxjs';
import { createReporter, type Diagnostic, type Reporter } from '../../lib/diagnostics.js';
import { Follower } from '../../lib/events/follower.js';
import type { LifecycleOptions } from '../../lib/events/lifecycle.js';
import type { RunEvent } from '../../lib/events/schema.js';
import { stateful } from './stateful.js';

export interface ReportOptions {
  /** Receives each loss. Its `dialect` is the name of the operator. */
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
}

/** Makes an operator that rewrites runs, and reports what it loses with the position of the event that caused it. */
export function reporting(
  name: string,
  { onDiagnostic }: ReportOptions,
  create: (emit: (event: RunEvent) => void, report: Reporter) => LifecycleOptions['sinkFor'],
): MonoTypeOperatorFunction<RunEvent> {
  return stateful((emit) => {
    let index = -1;
    const report = createReporter(name, () => index, onDiagnostic);
    const follower = new Follower(create(emit, report));
    return {
      push(event) {
        index++;
        follower.push(event);
      },
      complete: () => follower.complete(),
      fail: (error) => follower.fail(error),
    };
  });
}
