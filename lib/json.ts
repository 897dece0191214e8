import * as z from 'zod/mini';
import { LimitError, type Limits } from './limits.js';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Payloads are opaque, so these two do not walk them: `copyJson` makes them JSON as they enter the hub.
export const json = z.custom<Json>((value) => value !== undefined, 'expected a value');
export const jsonObject = z.custom<JsonObject>(isJsonObject, 'expected an object');

/**
 * Copies a value as `JSON.stringify` would see it, sharing its strings. Sources reuse their objects, so whatever
 * we keep or emit is copied first. A cycle is refused as too deep.
 */
export function copyJson<Value>(value: Value, limits: Limits, depth = 0): Value {
  return copyUnknown(value, limits, depth) as Value;
}

function copyUnknown(value: unknown, limits: Limits, depth: number): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'function' || typeof value === 'symbol') return undefined;
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= limits.jsonDepth) throw new LimitError('jsonDepth', limits);
  if (Array.isArray(value)) return value.map((item) => copyUnknown(item, limits, depth + 1) ?? null);
  if ('toJSON' in value && typeof value.toJSON === 'function') return copyUnknown(value.toJSON(), limits, depth + 1);
  const copy = {};
  for (const key of Object.keys(value)) setField(copy, key, copyUnknown(Reflect.get(value, key), limits, depth + 1));
  return copy;
}

/** The same object without its `undefined` fields: the dialects omit an optional field, and so must we. */
export function compact<Value extends object>(value: Value): Value {
  const kept = {};
  for (const key in value) setField(kept, key, value[key]);
  return kept as Value;
}

/** A copy with more fields, for the path of every delta: on Node 20, `{...value, more}` can cost ten times as much. */
export function extended<Value extends object, More extends object>(value: Value, more: More): Value & More {
  return Object.assign(compact(value), more);
}

/** Adds a field, unless it has no value. */
export function setField(target: Record<string, unknown>, key: string, value: unknown): void {
  if (value === undefined) return;
  // Assigning to `__proto__` would swap the prototype instead of storing the data.
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Whether an object has no field with a value. */
export function isEmpty(value: object): boolean {
  for (const key in value) if (Reflect.get(value, key) !== undefined) return false;
  return true;
}

export function sameJson(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}

/** The parsed value, or `undefined` when the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
