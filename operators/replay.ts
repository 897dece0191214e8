import { catchError, defer, type OperatorFunction, of } from 'rxjs';
import { type RecordingEntry, RecordingReader, reviveError } from '../lib/events/recording.js';
import type { RunEvent } from '../lib/events/schema.js';
import { paced } from './support/paced.js';
import { stateful } from './support/stateful.js';
import type { TimeOptions } from './support/timed.js';
import { wellFormed } from './support/wellFormed.js';

interface ReplayOptions extends TimeOptions {
  /** 2 plays twice as fast, and `Infinity` at once. The default is 1. */
  readonly speed?: number;
}

/** A failure to read takes its place in the order, behind the events that were read. */
type Entry = RecordingEntry | { readonly t: number; readonly thrown: unknown };

/**
 * Plays what `record` wrote, from the records of `readEvents`: the same events at the same times, and the same ending,
 * an error included. A recording that stops early, even in the middle of a line, plays all that it has, and its open
 * runs end as `truncated`. Any other fault gives a `RecordingError`, after the events before it.
 *
 * @example
 * readEvents(text).pipe(replay({ speed: 2 }), encode(pi));
 * // recorded: ----a-------b---|
 * // out:      --a---b-|
 */
export function replay({ speed = 1, ...time }: ReplayOptions = {}): OperatorFunction<unknown, RunEvent> {
  if (typeof speed !== 'number' || !(speed > 0)) throw new RangeError('replay: "speed" must be a number above zero.');
  return (source) =>
    defer(() => {
      let start: number | undefined;
      const dueAt = ({ t }: Entry, now: number) => {
        start ??= now;
        return speed === Infinity ? now : start + t / speed;
      };
      return source.pipe(
        stateful<unknown, Entry>((emit) => new RecordingReader(emit)),
        catchError((thrown: unknown) => of({ t: 0, thrown })),
        paced(dueAt, time),
        stateful<Entry, RunEvent>((emit) => ({
          push(entry) {
            if ('event' in entry) emit(entry.event);
            else if ('error' in entry) throw reviveError(entry.error);
            else if ('thrown' in entry) throw entry.thrown;
          },
        })),
        wellFormed(),
      );
    });
}
