import type { Dialect, WritableDialect } from '../codec/dialect.js';
import { failStage, type TranslateOptions, Translation } from '../codec/stage.js';
import { resolveLimits } from '../limits.js';
import { EventWriter } from './eventWriter.js';
import { type Chunk, isChunk, RecordReader, sliceLength, slices } from './recordReader.js';

/**
 * Translates bytes to bytes: any framing in, and the target's usual one out. Input is translated just ahead of the
 * output being read, so a stalled reader stalls the source. After a failure the output still closes its runs, and
 * then errors.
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
  let output: ReadableStreamDefaultController<Uint8Array>;
  /** What is left of the chunk being written, last slice first, and the write that waits for it. */
  let unread: Chunk[] = [];
  let write: { resolve(): void; reject(reason: unknown): void } | undefined;
  let ending: { failure?: { error: unknown } } | undefined;
  let wanted = false;
  /** How much input has been translated since the reader last had all the output. */
  let ahead = 0;

  function stopInput(error: unknown): void {
    unread = [];
    write?.reject(error);
    input.error(error);
  }

  function fail(error: unknown): void {
    ending = { failure: { error } };
    failStage(translation, error);
    writer.end();
    stopInput(error);
  }

  function translateSome(): void {
    try {
      while (unread.length > 0 && (writer.isEmpty || ahead < sliceLength)) {
        const slice = unread.pop() ?? '';
        ahead = (writer.isEmpty ? 0 : ahead) + slice.length;
        reader.push(slice);
      }
    } catch (error) {
      fail(error);
    }
    if (unread.length > 0) return;
    write?.resolve();
    write = undefined;
  }

  function answerReader(): void {
    if (!wanted) return;
    const text = writer.take();
    if (text === '' && !ending) return;
    wanted = false;
    if (text !== '') output.enqueue(encoder.encode(text));
    else if (ending?.failure) output.error(ending.failure.error);
    else output.close();
  }

  function end(failure?: { error: unknown }): void {
    try {
      reader.complete();
      if (failure) throw failure.error;
      translation.complete();
      writer.end();
      ending = {};
    } catch (error) {
      fail(failure ? failure.error : error);
    }
    answerReader();
  }

  const writable = new WritableStream<Chunk>({
    start(controller) {
      input = controller;
    },
    write(chunk) {
      if (isChunk(chunk)) unread = slices(chunk).reverse();
      else end({ error: new TypeError('translateStream takes chunks that are strings or Uint8Arrays.') });
      translateSome();
      answerReader();
      if (ending?.failure) throw ending.failure.error;
      return unread.length > 0 ? new Promise((resolve, reject) => (write = { resolve, reject })) : undefined;
    },
    close: () => end(),
    abort: (error) => end({ error }),
  });

  const readable = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        output = controller;
      },
      pull() {
        wanted = true;
        translateSome();
        answerReader();
      },
      cancel(reason) {
        wanted = false;
        stopInput(reason);
      },
    },
    // Erroring a stream discards its queue. With none, the events that close a failed run are always read first.
    { highWaterMark: 0 },
  );

  return { readable, writable };
}
