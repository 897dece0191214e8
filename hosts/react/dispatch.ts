import { concat, defer, type Observable, takeUntil, tap } from 'rxjs';
import type { SessionState } from '../../lib/dialects/inbrowser/session.js';
import { type Flow, whenAborted } from '../../lib/layers/flow.js';
import { fromAsyncIterable } from '../../lib/layers/fromAsyncIterable.js';
import type { Gate, Job } from './job.js';

export interface DispatchSetting extends Flow {
  readonly signal: AbortSignal;
  readonly state: SessionState;
  readonly gate: Gate;
  /** Cancels the whole run. */
  abort(): void;
}

/**
 * Carries out one step's calls, and emits each once its outcome is known. An abort gives all that are left at once.
 *
 * The calls that need no approval go first, and the others are then requested together. A client such as the AI SDK's
 * sends its answers only when every other call of the step has a result, so any other order would wait for ever.
 */
export function dispatch(jobs: readonly Job[], setting: DispatchSetting): Observable<Job> {
  const { signal } = setting;

  async function* perform() {
    const gated = jobs.filter((job) => job.gated);
    yield* inBatches(
      jobs.filter((job) => !job.gated),
      setting,
    );
    await askTogether(gated, setting);
    yield* inBatches(gated, setting);
  }

  return defer(() => {
    const unreported = new Set(jobs);
    const performed = fromAsyncIterable(perform, setting).pipe(takeUntil(whenAborted(signal)));
    return concat(performed, unreported).pipe(tap((job) => unreported.delete(job)));
  });
}

/** Each question has a signal of its own, since Node prints a warning at the eleventh listener on one. */
async function askTogether(jobs: readonly Job[], { signal, gate, abort }: DispatchSetting): Promise<void> {
  const questions = jobs.map((job) => ({ job, controller: new AbortController() }));
  const watch = whenAborted(signal).subscribe(() => {
    for (const { controller } of questions) controller.abort(signal.reason);
  });
  await Promise.all(questions.map(async ({ job, controller }) => (await job.ask(gate, controller.signal)) && abort()));
  watch.unsubscribe();
}

/** Neighbours that are `parallelSafe` run together, and any other call alone. They are reported in the order given. */
async function* inBatches(jobs: readonly Job[], { signal, state }: DispatchSetting): AsyncGenerator<Job> {
  const batches: Job[][] = [];
  for (const job of jobs) {
    const batch = batches.at(-1);
    if (job.tool?.parallelSafe && batch?.[0]?.tool?.parallelSafe) batch.push(job);
    else batches.push([job]);
  }
  for (const batch of batches) {
    const { workspace, runtime } = state;
    const running = batch.map((job) => job.run({ signal, callId: job.call.id, workspace, runtime }).then(() => job));
    for (const job of running) yield await job;
  }
}
