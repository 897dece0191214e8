import type { Dialect, WritableDialect } from '../codec/dialect.js';
import { failStage, type TranslateOptions, Translation } from '../codec/stage.js';
import { resolveLimits } from '../limits.js';
import { EventWriter } from './eventWriter.js';
import { type Chunk, RecordReader, slices } from './recordReader.js';

/** A chunk that has been written and not yet translated to its end. */
interface Write {
  readonly slices: Iterator<Chunk, void>;
  resolve(): void;
  reject(reason: unknown): void;
}

/**
 * Translates bytes to bytes: any framing in, and the target's usual one out. Input is translated only as the output
 * is read, so a stalled reader stalls the source. After a failure the output still closes its runs, and then errors.
 *
 * @example
 * response.body.pipeThrough(translateStream(pi, arcturn));
 */
export function translateStream<Event, Options>(
  from: Dialect,
  to: WritableDialect<Event, Options>,
  options?: TranslateOptions<NoInfer<Options>>,
): ReadableWritablePair<Uint8Array, Chunk>;
export function translateStream(
  from: Dialect,
  to: WritableDialect,
  options: TranslateOptions = {},
): ReadableWritablePair<Uint8Array, Chunk> {
  const encoder = new TextEncoder();
  const writer = new EventWriter(to.framing);
  const translation = new Translation(from, to, options, writer.push);
  const reader = new RecordReader(resolveLimits(options.limits), (record) => translation.push(record));
  let input: WritableStreamDefaultController;
  let write: Write | undefined;
  let ending: { failure?: { error: unknown } } | undefined;
  let wake = () => {};

  function stopInput(error: unknown): void {
    write?.reject(error);
    write = undefined;
    input.error(error);
  }

  function fail(error: unknown): void {
    ending = { failure: { error } };
    failStage(translation, error);
    writer.end();
    stopInput(error);
  }

  function attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      fail(error);
    }
  }

  function advance(current: Write): void {
    const slice = current.slices.next();
    if (!slice.done) return attempt(() => reader.push(slice.value));
    write = undefined;
    current.resolve();
  }

  const writable = new WritableStream<Chunk>({
    start(controller) {
      input = controller;
    },
    write: (chunk) =>
      new Promise((resolve, reject) => {
        write = { slices: slices(chunk), resolve, reject };
        wake();
      }),
    close() {
      ending = {};
      attempt(() => {
        reader.complete();
        translation.complete();
        writer.end();
      });
      wake();
    },
    abort(reason) {
      attempt(() => reader.complete());
      fail(reason);
      wake();
    },
  });

  const readable = new ReadableStream<Uint8Array>(
    {
      async pull(output) {
        for (;;) {
          const text = writer.take();
          if (text !== '') return output.enqueue(encoder.encode(text));
          if (ending) return ending.failure ? output.error(ending.failure.error) : output.close();
          if (write) advance(write);
          else await new Promise<void>((resolve) => (wake = resolve));
        }
      },
      cancel: stopInput,
    },
    // Erroring a stream discards its queue. With none, the events that close a failed run are always read first.
    { highWaterMark: 0 },
  );

  return { readable, writable };
}
