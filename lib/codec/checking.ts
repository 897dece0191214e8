import { isJsonObject } from '../json.js';
import { type Limits, resolveLimits } from '../limits.js';
import { ControlRecord } from '../wire/control.js';
import { Decoding } from './decode/decoding.js';
import type { Dialect, Rules } from './dialect.js';
import { DecodeError, InvalidEvent } from './errors.js';
import { dispatch } from './table.js';
import { validate } from './validate.js';
import { Variants } from './variants.js';

/** A place where a stream breaks its dialect's schema or order rules. */
export interface Violation {
  /** Position of the record, from 0. A rule about how a stream ends names its last record. */
  readonly index: number;
  /** The event's type, when it has one. */
  readonly event: string | undefined;
  readonly kind: 'schema' | 'order';
  /** The rule, or what is wrong with which field. */
  readonly rule: string;
}

/** One stream being checked against its dialect. Unknown events and fields break no rule. */
export class Checking {
  private event: string | undefined;
  private readonly limits: Limits;
  private readonly variants: Variants;
  private readonly unwrap: ((record: unknown) => unknown) | undefined;
  private readonly rules: Rules | undefined;
  private readonly violate: (kind: Violation['kind'], rule: string) => void;
  /** Decoding alongside holds the stream to the limits, before anything here recurses into it. */
  private readonly decoding: Decoding;

  constructor(dialect: Dialect, options: { limits?: Partial<Limits> }, onViolation: (violation: Violation) => void) {
    this.limits = resolveLimits(options.limits);
    this.variants = Variants.of(dialect.schema, dialect.body);
    this.unwrap = dialect.unwrap?.();
    this.decoding = new Decoding(dialect, { limits: this.limits }, () => {});
    this.violate = (kind, rule) => onViolation({ index: this.decoding.index, event: this.event, kind, rule });
    this.rules = dialect.rules?.((condition, rule) => {
      if (!condition) this.violate('order', rule);
      return condition;
    });
  }

  /** How many records were events of this dialect. */
  get known(): number {
    return this.decoding.known;
  }

  push(record: unknown): void {
    this.event = undefined;
    try {
      this.decoding.push(record);
      if (!(record instanceof ControlRecord)) this.check(record);
      else if (record.control.kind === 'done') this.rules?.done?.();
      else if (record.control.kind === 'cut') this.violate('schema', 'the last record is cut off');
    } catch (error) {
      const invalid = error instanceof DecodeError ? error.cause : error;
      if (!(invalid instanceof InvalidEvent)) throw error;
      this.event = invalid.type;
      this.violate('schema', invalid.field ? `field "${invalid.field}": ${invalid.message}` : invalid.description);
    }
  }

  complete(): void {
    this.rules?.end();
  }

  /** A source that fails has not ended, so the rules about endings do not apply. */
  fail(): void {}

  private check(record: unknown): void {
    const event = this.unwrap ? this.unwrap(record) : record;
    if (!isJsonObject(event)) return;
    const variant = this.variants.find(event);
    if (!variant) return;
    this.event = variant.name;
    const valid = validate(variant, event, this.limits);
    if (this.rules) dispatch(this.rules.on, variant.type, valid);
  }
}
