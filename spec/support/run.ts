import { inspect } from '../../hosts/testing/checks/valid.js';
import * as trips from '../../hosts/testing/conformance/trips.js';
import { typeOf } from '../../hosts/testing/diagram/labels.js';
import { isWritable } from '../../lib/codec/dialect.js';
import { dialects } from '../../lib/dialects/index.js';

export { collect, settle, summaryOf, summaryOfRuns } from '../../hosts/testing/conformance/trips.js';

export const writable = Object.values(dialects).filter(isWritable);

/** A trip's events, as an array with the `diagnostics` and their `codes` beside it. */
export function withCodes({ events, diagnostics }) {
  const codes = diagnostics.map(({ code }) => code);
  return Object.defineProperties(events, { diagnostics: { value: diagnostics }, codes: { value: codes } });
}

export const decoded = (dialect, events, options?) => withCodes(trips.decoded(dialect, events, options));
export const encoded = (dialect, events, options?) => withCodes(trips.encoded(dialect, events, options));
export const translated = (source, target, events, options?) =>
  withCodes(trips.translated(source, target, events, options));

export const violations = (dialect, events) => inspect(dialect, events).violations;
export const viaJson = (events) => JSON.parse(JSON.stringify(events));
export const ofType = (events, type) => events.filter((event) => typeOf(event) === type);
