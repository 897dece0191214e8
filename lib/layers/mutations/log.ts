import { defer, filter, map, type Observable } from 'rxjs';
import type { DecodeOptions } from '../../codec/decode/decoding.js';
import { createReporter, quote } from '../../diagnostics.js';
import { ControlRecord } from '../../wire/control.js';
import { type EventSource, readEvents } from '../../wire/readEvents.js';
import { type MutationEvent, mutationEventSchema } from './schema.js';
import { revive, stringify } from './values.js';

/** One line of a log, with its newline. Unlike `JSON.stringify`, it keeps dates, bytes and big integers. */
export function mutationLine(event: MutationEvent): string {
  return `${stringify(event)}\n`;
}

/**
 * Reads a log of mutation events, from whatever `readEvents` takes. A line that is not one, such as the half that a
 * crash left, is skipped and reported as `invalid-event`. An HTTP error fails the Observable.
 *
 * @example
 * readMutations(createReadStream('events.ndjson')).pipe(filter(matchesMutation({ phase: 'commit' })));
 */
export function readMutations(
  source: EventSource,
  options: Pick<DecodeOptions, 'onDiagnostic' | 'limits'> = {},
): Observable<MutationEvent> {
  return defer(() => {
    let index = -1;
    const report = createReporter('inbrowser-mutations', () => index, options.onDiagnostic);
    const read = (record: unknown): MutationEvent | undefined => {
      index++;
      if (record instanceof ControlRecord && record.control.kind === 'http-error') {
        throw new Error(`The log could not be fetched: HTTP ${record.control.status}.`);
      }
      const parsed = record instanceof ControlRecord ? undefined : mutationEventSchema.safeParse(revive(record));
      const field = parsed?.error?.issues[0]?.path.join('.');
      const problem = field ? `has a bad field ${quote(field)}` : 'is not a JSON object';
      if (!parsed?.success) report.lose('invalid-event', `Skipped: the record ${problem}.`);
      return parsed?.data;
    };
    return readEvents(source, options).pipe(
      map(read),
      filter((event) => event !== undefined),
    );
  });
}
