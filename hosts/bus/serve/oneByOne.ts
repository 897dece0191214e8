/** Makes a function that starts each job once those before it have settled, unless its signal has aborted by then. */
export function oneByOne(): <Result>(job: () => Result | Promise<Result>, signal?: AbortSignal) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (job, signal) => {
    const result = last.then(() => {
      signal?.throwIfAborted();
      return job();
    });
    last = result.catch(() => {});
    return result;
  };
}
