import { asyncScheduler, type MonoTypeOperatorFunction } from 'rxjs';
import { Recorder } from '../lib/events/recorder.js';
import type { RunEvent } from '../lib/events/schema.js';
import { stateful } from './support/stateful.js';
import type { TimeOptions } from './support/timed.js';

/**
 * Passes events on unchanged, and gives `write` a recording of them for `replay`: JSON Lines, one whole line at a time
 * with its newline. A header comes first, then each event with its time, then the completion or the error. Each line
 * is written before its event goes on. If `write` throws, the stream fails.
 *
 * @example
 * events.pipe(record((line) => file.write(line)));
 * // in, out: --------a-----------b-----------#
 * // written: header--{t:8,event}-{t:20,event}-{t:32,error}
 */
export function record(
  write: (line: string) => void,
  { scheduler = asyncScheduler }: TimeOptions = {},
): MonoTypeOperatorFunction<RunEvent> {
  return stateful((emit) => {
    const recorder = new Recorder(write, scheduler);
    return {
      push(event) {
        recorder.push(event);
        emit(event);
      },
      complete: () => recorder.complete(),
      fail: (error) => recorder.fail(error),
    };
  });
}
