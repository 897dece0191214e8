import { Observable, type Subscriber } from 'rxjs';
import { type Limits, resolveLimits } from '../limits.js';
import { ControlRecord } from './control.js';
import { type Chunk, isChunk, RecordReader, slices } from './recordReader.js';

/** A stream in any of the forms that it is usually at hand in. An SDK's iterator yields events that are parsed already. */
export type EventSource = Chunk | ArrayBuffer | ReadableStream<Chunk> | AsyncIterable<Chunk | object> | Response;

/** Enough of an error response's body to hold its message. */
const errorBodyLength = 64 * 1024;

/**
 * Reads JSON Lines, server-sent events or a JSON array as an Observable of records, for `decode` or `translate`.
 * The framing is worked out from the first characters, and how the bytes are split changes nothing.
 *
 * What is not an event (`[DONE]`, a record that is cut off or not JSON, an HTTP error) comes as a
 * {@link ControlRecord}, which `decode` interprets. Unsubscribing cancels the source. An Observable cannot slow its
 * source, so behind a slow consumer use `translateStream`.
 *
 * @example
 * readEvents(await fetch(url)).pipe(decode(arcturn), summarize());
 */
export function readEvents(source: EventSource, options: { limits?: Partial<Limits> } = {}): Observable<unknown> {
  return new Observable((subscriber) => {
    const reader = new RecordReader(resolveLimits(options.limits), (record) => subscriber.next(record));
    const push = (chunk: Chunk | object) => {
      if (!isChunk(chunk)) return subscriber.next(chunk);
      for (const slice of slices(chunk)) if (!subscriber.closed) reader.push(slice);
    };
    const whole = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
    if (isChunk(whole)) {
      push(whole);
      reader.complete();
      subscriber.complete();
      return;
    }
    if (!isStream(whole))
      throw new TypeError('readEvents takes text, bytes, a stream, an async iterable or a Response.');
    const reading =
      'ok' in whole && !whole.ok
        ? readFailure(whole, subscriber)
        : pump('ok' in whole ? whole.body : whole, subscriber, push).finally(() => reader.complete());
    reading.then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
  });
}

/** A promise that was not awaited is the usual mistake. */
function isStream(value: object): boolean {
  return ['ok', 'getReader', Symbol.asyncIterator].some((member) => member in Object(value));
}

async function readFailure({ status, body }: Response, subscriber: Subscriber<unknown>): Promise<void> {
  const decoder = new TextDecoder();
  let text = '';
  const finish = () => subscriber.next(new ControlRecord({ kind: 'http-error', status, text }));
  await pump(body, subscriber, (chunk) => {
    text += decoder.decode(chunk, { stream: true });
    if (text.length < errorBodyLength) return;
    finish();
    subscriber.complete();
  });
  finish();
}

/** Hands on each chunk until the source ends or the subscriber leaves, which releases the source at once. */
async function pump<Item>(
  source: ReadableStream<Item> | AsyncIterable<Item> | null,
  subscriber: Subscriber<unknown>,
  push: (item: Item) => void,
): Promise<void> {
  if (source === null) return;
  const chunks = 'getReader' in source ? iteratorOf(source) : source[Symbol.asyncIterator]();
  // Nobody is left to hear of a failure to release.
  subscriber.add(() => void Promise.resolve(chunks.return?.()).catch(() => {}));
  while (!subscriber.closed) {
    const next = await chunks.next();
    if (next.done) return;
    push(next.value);
  }
}

/** A stream's own iterator makes `return` wait for a pending read; cancelling its reader does not. */
function iteratorOf<Item>(stream: ReadableStream<Item>) {
  const reader = stream.getReader();
  return {
    next: () => reader.read(),
    return: () => reader.cancel(),
  };
}
