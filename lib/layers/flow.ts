import { Observable } from 'rxjs';
import type { RunOptions } from '../agent.js';

/** What a consumer steers a live source with: a signal to stop it, and `ready` to slow it. */
export type Flow = Pick<RunOptions, 'signal' | 'ready'>;

/** Emits once and completes when the signal aborts, or at once if it already has. */
export function whenAborted(signal: AbortSignal | undefined): Observable<void> {
  return new Observable((subscriber) => {
    const fire = () => {
      subscriber.next();
      subscriber.complete();
    };
    if (signal?.aborted) return fire();
    signal?.addEventListener('abort', fire);
    return () => signal?.removeEventListener('abort', fire);
  });
}
