import { longestDelay } from '../longestDelay.js';
import { BusTimeoutError } from './errors.js';

export function checkTimeout(timeout: number): number {
  if (typeof timeout === 'number' && timeout >= 0) return timeout;
  throw new RangeError(`A timeout is a number of milliseconds, or 0 for none, and ${timeout} is neither.`);
}

/** Rejects as soon as the time is up or `signal` aborts, whether or not `work` heeds the signal that it is given. */
export async function withDeadline<Result>(
  subject: string,
  { timeout, signal }: { timeout: number; signal: AbortSignal | undefined },
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const wanted = new AbortController();
  const abort = () => wanted.abort(signal?.reason);
  const expire = () => wanted.abort(new BusTimeoutError(subject, timeout));
  const timer = timeout > 0 && timeout <= longestDelay ? setTimeout(expire, timeout) : undefined;
  signal?.addEventListener('abort', abort);
  try {
    return await new Promise((resolve, reject) => {
      wanted.signal.addEventListener('abort', () => reject(wanted.signal.reason));
      work(wanted.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
