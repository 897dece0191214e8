import { Observable } from 'rxjs';
import { type Flow, whenAborted } from './flow.js';

/**
 * Makes a cold Observable of an async iterable: each subscription calls `open` with a signal of its own.
 *
 * Unsubscribing aborts that signal and returns the iterator at once, even while it waits. Aborting `flow.signal`
 * only passes the abort on, so what the source still has to say comes through. Each pull waits for `flow.ready`,
 * until an abort.
 *
 * @example
 * fromAsyncIterable((signal) => client.chat(request, signal));
 */
export function fromAsyncIterable<Value>(
  open: (signal: AbortSignal) => AsyncIterable<Value>,
  { signal, ready }: Flow = {},
): Observable<Value> {
  return new Observable((subscriber) => {
    const controller = new AbortController();
    let iterator: AsyncIterator<Value> | undefined;
    let finished = false;
    let wake: (() => void) | undefined;

    const abort = (reason?: unknown) => {
      controller.abort(reason);
      wake?.();
    };
    // An iterator that fails as it is released has nobody left to tell.
    const release = () => void (async () => iterator?.return?.())().catch(() => {});
    // Racing against one long-lived promise would leave a reaction on it for every wait.
    const unlessAborted = (wait: Promise<void>) =>
      new Promise<void>((resolve, reject) => {
        wake = resolve;
        wait.then(resolve, reject);
      });

    async function pull(): Promise<void> {
      iterator = open(controller.signal)[Symbol.asyncIterator]();
      if (subscriber.closed) return release();
      while (!subscriber.closed) {
        const wait = controller.signal.aborted ? undefined : ready?.();
        if (wait) await unlessAborted(wait);
        if (subscriber.closed) return;
        const next = await iterator.next();
        if (next.done) break;
        subscriber.next(next.value);
      }
      finished = true;
      subscriber.complete();
    }

    subscriber.add(whenAborted(signal).subscribe(() => abort(signal?.reason)));
    subscriber.add(() => {
      if (finished) return;
      abort();
      release();
    });
    if (!subscriber.closed) pull().catch((error: unknown) => subscriber.error(error));
  });
}
