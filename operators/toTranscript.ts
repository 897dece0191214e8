import type { OperatorFunction } from 'rxjs';
import type { RunEvent } from '../lib/events/schema.js';
import { Transcriber, type Transcript } from '../lib/events/transcript.js';
import { stateful } from './support/stateful.js';

/**
 * Emits the messages so far after each event: one for each input, and one for each step with its tools' results.
 * Nothing emitted ever changes. A message or part that an event did not touch keeps its identity, and so does the
 * array when the event touched none. `history` is an earlier transcript to go on from.
 *
 * Sub-agents' messages are included, with their `depth` and `parent`. A run that the source leaves open is ended,
 * in one more emission.
 *
 * @example
 * events.pipe(toTranscript());
 * // in:  -input--step.start--Hel----------lo-------------|
 * // out: -[user]-[user, '']--[user, 'Hel']-[user, 'Hello']-|
 */
export function toTranscript({ history }: { history?: Transcript } = {}): OperatorFunction<RunEvent, Transcript> {
  return stateful((emit) => {
    const transcriber = new Transcriber(history);
    const endOpenRuns = (end: () => void) => {
      if (!transcriber.running) return;
      end();
      emit(transcriber.result());
    };
    return {
      push(event) {
        transcriber.push(event);
        emit(transcriber.result());
      },
      complete: () => endOpenRuns(() => transcriber.complete()),
      fail: (error) => endOpenRuns(() => transcriber.fail(error)),
    };
  });
}
