// A log is JSON, with a tagged object in place of each value that JSON lacks.
import * as z from 'zod/mini';
import { isJsonObject } from '../../json.js';

const tagged = z.discriminatedUnion('__pyric', [
  z.object({ __pyric: z.literal('Date'), iso: z.string() }),
  z.object({ __pyric: z.literal('Uint8Array'), b64: z.base64() }),
  z.object({ __pyric: z.literal('bigint'), value: z.string().check(z.regex(/^-?\d+$/)) }),
]);

export function stringify(value: object): string {
  // By the time that a replacer sees a date or a Buffer, `toJSON` has run. Its holder still has the original.
  return JSON.stringify(value, function (this: Record<string, unknown>, key, plain: unknown) {
    return tag(this[key]) ?? plain;
  });
}

function tag(value: unknown): z.infer<typeof tagged> | undefined {
  if (typeof value === 'bigint') return { __pyric: 'bigint', value: String(value) };
  if (value instanceof Uint8Array) return { __pyric: 'Uint8Array', b64: z.util.uint8ArrayToBase64(value) };
  const isDate = value instanceof Date && !Number.isNaN(value.getTime());
  return isDate ? { __pyric: 'Date', iso: value.toISOString() } : undefined;
}

/** Turns the tagged objects in parsed JSON back into their values. One with a tag that we do not know stays. */
export function revive(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(revive);
  if (!isJsonObject(value)) return value;
  const known = '__pyric' in value ? tagged.safeParse(value).data : undefined;
  if (!known) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, revive(field)]));
  if (known.__pyric === 'Date') return new Date(known.iso);
  return known.__pyric === 'bigint' ? BigInt(known.value) : z.util.base64ToUint8Array(known.b64);
}

/** A copy that holds exactly what a log would give back. */
export function asLogged<Value extends object>(value: Value): Value {
  // What a log cannot hold, such as a function, is not in the copy though it is in the type.
  return revive(JSON.parse(stringify(value))) as Value;
}
