import { appendToJSONPointer, immutableJSONPatch, parseJSONPointer } from 'immutable-json-patch';
import { isJsonObject, type Json } from '../../kit.js';
import type { Patch } from './schema.js';

type Operation = Patch[number];

const isList = (value: Json | undefined): value is readonly Json[] => Array.isArray(value);

/** The client's patcher refuses a path through `__proto__`, or through the `prototype` of a `constructor`. */
export const isUnsafeKey = (key: string) => key === '__proto__' || key === 'prototype';

/**
 * The document after a patch, sharing all that the patch left alone; `undefined` if any operation does not apply.
 * `onCopy` is given each value that a `copy` duplicates, and may refuse it.
 */
export function applyPatch(document: Json, patch: Patch, onCopy: (value: Json) => boolean): Json | undefined {
  let patched: Json | undefined = document;
  for (const operation of patch) if (patched !== undefined) patched = apply(patched, operation, onCopy);
  return patched;
}

/** The library passes over a missing target in silence, where RFC 6902 fails the patch, so targets are checked here. */
function apply(document: Json, operation: Operation, onCopy: (value: Json) => boolean): Json | undefined {
  const { path } = operation;
  const run = () => immutableJSONPatch<Json>(document, [operation]);
  const target = (pointer: string) => valueAt(document, keysOf(pointer));
  switch (operation.op) {
    case 'add':
      return hasRoom(document, keysOf(path)) ? run() : undefined;
    case 'remove':
    case 'replace':
      return target(path) === undefined ? undefined : run();
    case 'test': {
      const value = target(path);
      return value !== undefined && diff(value, operation.value).length === 0 ? document : undefined;
    }
    case 'copy':
    case 'move': {
      const value = target(operation.from);
      if (value === undefined || (operation.op === 'copy' && !onCopy(value))) return undefined;
      if (path.startsWith(`${operation.from}/`) && operation.op === 'move') return undefined;
      const leave: Patch = operation.op === 'move' ? [{ op: 'remove', path: operation.from }] : [];
      return applyPatch(document, [...leave, { op: 'add', path, value }], onCopy);
    }
    // The client leaves out an operation of a kind that it does not know.
    default:
      return document;
  }
}

function keysOf(pointer: string): string[] | undefined {
  const keys = parseJSONPointer(pointer);
  return (pointer === '' || pointer.startsWith('/')) && !keys.includes('__proto__') ? keys : undefined;
}

const indexIn = (key: string) => (/^(0|[1-9]\d*)$/.test(key) ? Number(key) : Number.NaN);

function valueAt(document: Json, keys: readonly string[] | undefined): Json | undefined {
  return keys?.reduce<Json | undefined>((value, key) => {
    if (isList(value)) return value[indexIn(key)];
    return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }, document);
}

function hasRoom(document: Json, keys: readonly string[] | undefined): boolean {
  const last = keys?.at(-1);
  if (last === undefined) return keys !== undefined;
  const parent = valueAt(document, keys?.slice(0, -1));
  return isList(parent) ? last === '-' || indexIn(last) <= parent.length : isJsonObject(parent);
}

/** The patch that turns one value into another. What the two share by identity is not looked into. */
export function diff(before: Json, after: Json, path = '', patch: Patch = []): Patch {
  if (before === after) return patch;
  if (isList(before) && isList(after) && after.length >= before.length) {
    after.forEach((value, index) => {
      const earlier = before[index];
      if (earlier === undefined) patch.push({ op: 'add', path: `${path}/-`, value });
      else if (earlier !== value) diff(earlier, value, `${path}/${index}`, patch);
    });
  } else if (isJsonObject(before) && isJsonObject(after) && !Object.keys({ ...before, ...after }).some(isUnsafeKey)) {
    for (const key of Object.keys(before)) {
      if (!Object.hasOwn(after, key)) patch.push({ op: 'remove', path: appendToJSONPointer(path, key) });
    }
    for (const [key, value] of Object.entries(after)) {
      const earlier = valueAt(before, [key]);
      if (earlier === undefined) patch.push({ op: 'add', path: appendToJSONPointer(path, key), value });
      else if (earlier !== value) diff(earlier, value, appendToJSONPointer(path, key), patch);
    }
  } else patch.push({ op: 'replace', path, value: after });
  return patch;
}
