import { Observable, type OperatorFunction, Subject, takeUntil } from 'rxjs';
import { aborted, truncated } from '../lib/events/ending.js';
import { Follower, rootOf } from '../lib/events/follower.js';
import { InputQueue } from '../lib/events/inputQueue.js';
import type { OpenRun } from '../lib/events/openRun.js';
import type { RunEvent, RunEventOf } from '../lib/events/schema.js';
import { type Limits, resolveLimits } from '../lib/limits.js';
import { Broadcast } from './support/broadcast.js';
import { stateful } from './support/stateful.js';

/** The events of one top-level run and its sub-agents. */
export type RunStream = Observable<RunEvent> & { readonly start: RunEventOf<'run.start'> };

/**
 * Emits an Observable for each top-level run, as it starts. Each is well-formed and completes with its run. One that
 * is subscribed to late, as under `concatMap`, begins with what was missed; `limits.held` bounds that, after merging.
 * Events between runs are left out, but for the queued inputs that a run takes. The source is released when the last
 * subscriber, to this or to an open run, has left.
 *
 * A run keeps its answers to the calls and approvals that the run before left pending. They mean something only after
 * that run, so join the runs again before folding or encoding them.
 *
 * @example
 * events.pipe(splitRuns());
 * // in:  -A.start-B.start-A.end----B.end----|
 * // A:    A.start---------(A.end |)
 * // B:            B.start----------(B.end |)
 */
export function splitRuns(options: { limits?: Partial<Limits> } = {}): OperatorFunction<RunEvent, RunStream> {
  const limits = resolveLimits(options.limits);
  return (source) =>
    new Observable((subscriber) => {
      const open = new Map<OpenRun, Broadcast>();
      const queued = new InputQueue();
      const released = new Subject<void>();
      let holders = 0;
      let latest: Broadcast | undefined;
      const hold = () => {
        holders++;
        return () => {
          if (--holders === 0) released.next();
        };
      };

      const begin = ({ start }: OpenRun, broadcast: Broadcast) => {
        for (const input of queued.take(start)) broadcast.sink()(input);
        const events = new Observable<RunEvent>((viewer) => {
          if (!broadcast.ended) viewer.add(hold());
          return broadcast.view.subscribe(viewer);
        });
        subscriber.next(Object.assign(events, { start }));
      };
      const follower = new Follower((run) => {
        if (!run) return (event) => void queued.offer(event);
        const root = rootOf(run);
        const broadcast = open.get(root) ?? new Broadcast(limits);
        open.set(root, broadcast);
        const send = broadcast.sink();
        return (event, subject) => {
          if (event === root.start) begin(root, broadcast);
          latest = broadcast;
          send(event, subject);
          if (event.type !== 'run.end' || run !== root) return;
          open.delete(root);
          broadcast.complete();
        };
      });

      subscriber.add(hold());
      if (subscriber.closed) return;
      source
        .pipe(
          // Ahead of the stage, so that a release in the middle of an event waits for that event.
          takeUntil(released),
          stateful<RunEvent, never>(() => ({
            push(event) {
              follower.push(event);
              latest?.checkSize();
            },
            complete: () => follower.close(holders === 0 ? aborted : truncated),
            fail: (error) => follower.fail(error),
          })),
        )
        .subscribe({ error: (error: unknown) => subscriber.error(error), complete: () => subscriber.complete() });
    });
}
