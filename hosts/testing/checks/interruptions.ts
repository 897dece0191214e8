import { concat, EMPTY, from, type Observable, type ObservableInput, throwError } from 'rxjs';
import { valuesOf } from '../diagram/timeline.js';
import { inContext } from '../failure.js';
import { recordToEnd, type Waiting } from './asynchronous.js';

/** A stream that stops early. */
interface Interruption<Event> {
  /** Whether the source completed, or failed. */
  readonly how: 'cut' | 'failed';
  /** The events that it gave first. */
  readonly read: readonly Event[];
}

/** Each way to stop a stream early: a cut before each event, and a failure before each and after the last. */
export function* interruptions<Event>(events: readonly Event[]) {
  for (let length = 0; length <= events.length; length++) {
    for (const how of length < events.length ? (['cut', 'failed'] as const) : (['failed'] as const)) {
      const read = events.slice(0, length);
      const ending = how === 'cut' ? EMPTY : throwError(() => new Error('The connection was lost.'));
      const name = `When the source ${how === 'cut' ? 'is cut' : 'fails'} after ${length} of ${events.length} events:`;
      yield { how, read, name, source: concat(from(read), ending) };
    }
  }
}

/**
 * Cuts a stream off at every event, and then makes it fail there. Each source goes through `pipeline`, which must end,
 * and `check` is given what came out. A failure says where the stream was stopped.
 *
 * @example
 * await atEveryEvent(script(pi, say('Hi')), translate(pi, arcturn), (output) => assertValid(output, arcturn));
 */
export async function atEveryEvent<In, Out>(
  events: readonly In[],
  pipeline: (source: Observable<In>) => ObservableInput<Out>,
  check: (output: Out[], interruption: Interruption<In> & { readonly error: unknown }) => unknown,
  options?: Waiting,
): Promise<void> {
  for (const { how, read, name, source } of interruptions(events)) {
    try {
      const marbles = await recordToEnd(pipeline(source), options);
      const last = marbles.at(-1)?.notification;
      await check(valuesOf(marbles), { how, read, error: last?.kind === 'E' ? last.error : undefined });
    } catch (error) {
      throw inContext(name, error);
    }
  }
}
