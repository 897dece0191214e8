import * as z from 'zod/mini';
import { $ZodDiscriminatedUnion, $ZodLiteral, $ZodObject, type $ZodType } from 'zod/v4/core';
import { isJsonObject, type JsonObject } from '../json.js';
import { LatestLookup } from '../latestLookup.js';
import { Validator } from '../validator.js';
import type { EventSchema } from './schemas.js';

const shapeOf = (schema: $ZodObject) => schema._zod.def.shape;

/** One kind of wire event: its schema, and the fields that the schema names. */
export class Variant {
  /** The event's tag, and that of its body if it has one: `messageStream/textDelta`. */
  readonly name: string;
  readonly type: string;
  readonly schema: $ZodObject;
  private readonly validator: Validator<unknown>;
  private readonly keys: KnownKeys;
  private readonly body: { readonly field: string; readonly keys: KnownKeys } | undefined;

  constructor(type: string, name: string, schema: $ZodObject, bodyField: string | undefined) {
    this.type = type;
    this.name = name;
    this.schema = schema;
    this.validator = new Validator(schema);
    this.keys = new KnownKeys(schema);
    const body = bodyField === undefined ? undefined : shapeOf(schema)[bodyField];
    if (bodyField !== undefined && body instanceof $ZodObject) {
      this.body = { field: bodyField, keys: new KnownKeys(body) };
    }
  }

  accepts(event: JsonObject): boolean {
    return this.validator.accepts(event);
  }

  /** The fields of a valid event that the schema does not name, on the event itself and on its body. */
  unknownFields(event: JsonObject): { outer?: JsonObject; inner?: JsonObject } | undefined {
    const outer = this.keys.others(event);
    const body = this.body && event[this.body.field];
    const inner = isJsonObject(body) ? this.body?.keys.others(body) : undefined;
    return (outer ?? inner) && { outer, inner };
  }
}

class KnownKeys {
  private readonly names: ReadonlySet<string>;
  /** Events of one kind list their keys in one order, so a position that matched before needs no lookup. */
  private readonly lastSeen: string[] = [];

  constructor(schema: $ZodObject) {
    this.names = new Set(Object.keys(shapeOf(schema)));
  }

  others(value: JsonObject): JsonObject | undefined {
    let position = 0;
    for (const key in value) {
      if (key !== this.lastSeen[position]) {
        if (!this.names.has(key)) return this.pickOthers(value);
        this.lastSeen[position] = key;
      }
      position++;
    }
    return undefined;
  }

  private pickOthers(value: JsonObject): JsonObject | undefined {
    const others = Object.entries(value).filter(([key, field]) => field !== undefined && !this.names.has(key));
    return others.length > 0 ? Object.fromEntries(others) : undefined;
  }
}

/** The variants of a dialect's schema, by tag. */
export class Variants {
  private static readonly cache = new WeakMap<$ZodType, Variants>();
  /** The field that tells events apart, where one does. */
  readonly tag: string | undefined;
  private readonly kindOf: (event: JsonObject) => unknown;
  private readonly bodyField: string | undefined;
  private readonly options: ReadonlyMap<unknown, $ZodObject>;
  private readonly built = new Map<unknown, Entry>();
  private readonly entries = new LatestLookup((type) => this.built.get(type) ?? this.build(type));

  /** Shared by every stream in the process, as what has been compiled is. */
  static of(schema: EventSchema, bodyField: string | undefined): Variants {
    const variants = Variants.cache.get(schema) ?? new Variants(schema, bodyField);
    Variants.cache.set(schema, variants);
    return variants;
  }

  private constructor(schema: EventSchema, bodyField: string | undefined) {
    this.bodyField = bodyField;
    if ('kinds' in schema) {
      this.kindOf = schema.kindOf;
      this.options = new Map(Object.entries(schema.kinds));
    } else {
      const tag = schema._zod.def.discriminator;
      this.tag = tag;
      this.kindOf = (event) => event[tag];
      this.options = optionsByTag(schema);
    }
  }

  /** The variant that an event claims to be, or `undefined` when its type, or its body's, is one we do not know. */
  find(event: JsonObject): Variant | undefined {
    const found = this.entries.get(this.kindOf(event));
    if (!found?.nested) return found?.whole;
    const { field, tag, variants } = found.nested;
    const body = event[field];
    const bodyType = isJsonObject(body) ? body[tag] : undefined;
    return typeof bodyType === 'string' ? variants.get(bodyType) : found.whole;
  }

  private build(type: unknown): Entry | undefined {
    const option = this.options.get(type);
    if (!option) return undefined;
    const field = this.bodyField;
    const whole = new Variant(String(type), String(type), option, field);
    const body = field === undefined ? undefined : shapeOf(option)[field];
    const nested = field !== undefined && body instanceof $ZodDiscriminatedUnion ? nest(whole, field, body) : undefined;
    const built = { whole, nested };
    this.built.set(type, built);
    return built;
  }
}

/** When an event's body is itself a union, `whole` judges only one whose body has no tag. */
interface Entry {
  readonly whole: Variant;
  readonly nested: Nested | undefined;
}

interface Nested {
  readonly field: string;
  readonly tag: string;
  readonly variants: LatestLookup<unknown, Variant | undefined>;
}

function nest(whole: Variant, field: string, body: $ZodDiscriminatedUnion): Nested {
  const variants = new Map<unknown, Variant>();
  for (const [type, option] of optionsByTag(body)) {
    variants.set(
      type,
      new Variant(whole.type, `${whole.name}/${type}`, z.object({ ...shapeOf(whole.schema), [field]: option }), field),
    );
  }
  return { field, tag: body._zod.def.discriminator, variants: new LatestLookup((type) => variants.get(type)) };
}

function optionsByTag(union: $ZodDiscriminatedUnion): Map<unknown, $ZodObject> {
  const options = new Map<unknown, $ZodObject>();
  for (const option of union._zod.def.options) {
    const tag = option instanceof $ZodObject ? shapeOf(option)[union._zod.def.discriminator] : undefined;
    if (!(option instanceof $ZodObject && tag instanceof $ZodLiteral)) {
      throw new TypeError("Each variant of a dialect's schema must be an object whose tag is a literal.");
    }
    for (const value of tag._zod.def.values) options.set(value, option);
  }
  return options;
}
