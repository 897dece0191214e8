import type { DecodeOptions } from '../codec/decode/decoding.js';
import type { Dialect } from '../codec/dialect.js';
import { DecodeError, InvalidEvent } from '../codec/errors.js';
import { validate } from '../codec/validate.js';
import { Variants } from '../codec/variants.js';
import { createReporter } from '../diagnostics.js';
import { copyJson, isJsonObject } from '../json.js';
import { resolveLimits } from '../limits.js';

export type CheckOptions = Pick<DecodeOptions, 'onDiagnostic' | 'limits'>;

/**
 * Makes a reader for one stream of a layer's events. It gives each back as plain JSON that its source cannot change,
 * throws a `DecodeError` for a malformed one, and reports one of an unknown kind, which no other layer has a place for.
 */
export function checkEvents<Event>(dialect: Dialect, options: CheckOptions): (record: unknown) => Event | undefined {
  const variants = Variants.of(dialect.schema, undefined);
  const limits = resolveLimits(options.limits);
  let index = -1;
  const report = createReporter(dialect.id, () => index, options.onDiagnostic);

  function check(record: unknown): unknown {
    if (!isJsonObject(record)) throw new InvalidEvent('is not an object');
    if (typeof record.kind !== 'string') throw new InvalidEvent('expected a string', { field: 'kind' });
    const variant = variants.find(record);
    if (!variant) return report.lose('native', 'An event of an unknown kind was left out.');
    const event = validate(variant, record, limits);
    // Only the string of a delta is ever passed on.
    return variant.type === 'text' || variant.type === 'thinking' ? event : copyJson(event, limits);
  }

  return (record) => {
    index++;
    try {
      // `validate` has held it to the dialect's schema, but does not say so in its type.
      return check(record) as Event | undefined;
    } catch (error) {
      throw error instanceof InvalidEvent ? new DecodeError(dialect.id, index, error) : error;
    }
  };
}
