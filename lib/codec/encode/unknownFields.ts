import type { RunEventOf } from '../../events/schema.js';
import { isJsonObject, type JsonObject } from '../../json.js';
import type { Dialect } from '../dialect.js';
import { Variants } from '../variants.js';

/** Puts the fields that a dialect's schema does not know back on the next event of the kind that they came with. */
export class UnknownFields {
  private readonly dialect: Dialect;
  private readonly expected = new Map<string, JsonObject>();

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  /** Takes the echo in which a decoder sent such fields ahead of their event. Returns whether it was one. */
  expect({ extra }: RunEventOf<'echo'>): boolean {
    const variant = extra?.form?.unknownFieldsOf;
    if (typeof variant === 'string') this.expected.set(variant, extra?.fields ?? {});
    return typeof variant === 'string';
  }

  restore<Event>(event: Event): Event {
    if (this.expected.size === 0 || !isJsonObject(event)) return event;
    const { schema, body } = this.dialect;
    const name = Variants.of(schema, body).find(event)?.name ?? '';
    const fields = this.expected.get(name);
    if (!fields) return event;
    this.expected.delete(name);
    const { outer, inner } = fields;
    const whole = isJsonObject(outer) ? { ...outer, ...event } : event;
    const payload = body === undefined ? undefined : event[body];
    return body && isJsonObject(inner) && isJsonObject(payload)
      ? { ...whole, [body]: { ...inner, ...payload } }
      : whole;
  }
}
