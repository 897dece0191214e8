import { lastValueFrom, toArray } from 'rxjs';

export const all = (source) => lastValueFrom(source.pipe(toArray()));
export const kinds = (events) => events.map((event) => event.kind ?? event.type);

/** Lets every promise that can settle do so. */
export const idle = () => new Promise((resolve) => setImmediate(resolve));

/** Reads an iterable to its end. The array has the `error` that ended it, if one did. */
export async function drain(iterable) {
  const values = [];
  try {
    for await (const value of iterable) values.push(value);
  } catch (error) {
    Object.defineProperty(values, 'error', { value: error });
  }
  return values;
}

export function deferred() {
  const parts = {};
  const promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return { promise, ...parts };
}

/** A source that gives these values and then waits for ever, and records what is done to it. */
export function stalling(...values) {
  const source = {
    signals: [],
    pulls: 0,
    returns: 0,
    open(signal) {
      source.signals.push(signal);
      const left = [...values];
      const iterator = {
        next() {
          source.pulls++;
          return left.length > 0 ? Promise.resolve({ done: false, value: left.shift() }) : new Promise(() => {});
        },
        async return() {
          source.returns++;
          return { done: true };
        },
      };
      return { [Symbol.asyncIterator]: () => iterator };
    },
  };
  return source;
}
