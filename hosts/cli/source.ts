import { type DecodeOptions, Decoding } from '../../lib/codec/decode/decoding.js';
import type { Dialect } from '../../lib/codec/dialect.js';
import type { Stage } from '../../lib/codec/stage.js';
import { Follower } from '../../lib/events/follower.js';
import { RecordingReader, reviveError } from '../../lib/events/recording.js';
import type { RunEvent } from '../../lib/events/schema.js';

export const recording = { id: 'recording' } as const;

/** What an input is: a stream of a dialect, or what `record` wrote. */
export type Source = Dialect | typeof recording;

/** What a command does with the records of a stream. `known` counts those that were events of its dialect. */
export interface Consumer extends Stage<unknown> {
  readonly known: number;
}

/** `time` is a recording's: the milliseconds since it began. */
type Emit = (event: RunEvent, time?: number) => void;

export function isDialect(source: Source): source is Dialect {
  return source !== recording;
}

/** Makes run events of either kind of input. */
export function decoderFor(source: Source, options: DecodeOptions, emit: Emit): Consumer {
  if (isDialect(source)) return new Decoding(source, options, (event) => emit(event));
  let time = 0;
  const follower = new Follower(() => (event) => emit(event, time));
  const reader = new RecordingReader((entry) => {
    time = entry.t;
    if ('event' in entry) follower.push(entry.event);
    else if ('error' in entry) follower.fail(reviveError(entry.error));
  });
  return {
    known: 1,
    push: (record) => reader.push(record),
    complete: () => follower.complete(),
    fail: (error) => follower.fail(error),
  };
}

/** A consumer with a stage behind it, which ends when it does. */
export function followedBy(first: Consumer, last: Pick<Stage<never>, 'complete' | 'fail'>): Consumer {
  return {
    get known() {
      return first.known;
    },
    push: (record) => first.push(record),
    complete() {
      first.complete?.();
      last.complete?.();
    },
    fail(error) {
      try {
        first.fail?.(error);
      } finally {
        last.fail?.(error);
      }
    },
  };
}
