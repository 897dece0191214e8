import { asyncScheduler, type MonoTypeOperatorFunction } from 'rxjs';
import { describeError, type RecordingEntry, recordingHeader } from '../lib/events/recording.js';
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
  const writeLine = (line: RecordingEntry | typeof recordingHeader) => write(`${JSON.stringify(line)}\n`);
  return stateful((emit) => {
    const start = scheduler.now();
    let t = 0;
    // The clock can be set back, and a recording's time cannot.
    const elapsed = () => {
      t = Math.max(t, scheduler.now() - start);
      return t;
    };
    writeLine(recordingHeader);
    return {
      push(event) {
        writeLine({ t: elapsed(), event });
        emit(event);
      },
      complete: () => writeLine({ t: elapsed(), complete: true }),
      fail: (error) => writeLine({ t: elapsed(), error: describeError(error) }),
    };
  });
}
