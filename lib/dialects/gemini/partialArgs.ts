import { isJsonObject, type Json, type JsonObject, parseJson } from '../../kit.js';
import type { PartialArg } from './schema.js';

type Segment = string | number;

/** `.name`, `[0]`, `['name']` or `["name"]`: the selectors of RFC 9535 that address one value. */
const selector = /\.([^.[]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\[("(?:[^"\\]|\\.)*")\]/gy;

/** The arguments of a call that Vertex AI streams as values addressed by JSON path. */
export class PartialArgs {
  /** It has no prototype, so that `__proto__` is a key like any other. */
  readonly value: JsonObject = Object.create(null);
  /** The first piece that could not be placed, as JSON text. Without it the arguments are not the model's. */
  malformed: string | undefined;

  add(piece: PartialArg): void {
    const path = parsePath(piece.jsonPath ?? '');
    const value =
      piece.stringValue ?? piece.numberValue ?? piece.boolValue ?? ('nullValue' in piece ? null : undefined);
    if (value === undefined || (path && place(this.value, path, value))) return;
    this.malformed ??= JSON.stringify({ jsonPath: piece.jsonPath, value });
  }

  merge(args: JsonObject): void {
    Object.assign(this.value, args);
  }
}

function parsePath(jsonPath: string): Segment[] | undefined {
  const selectors = jsonPath.startsWith('$') ? jsonPath.slice(1) : `.${jsonPath}`;
  const path: Segment[] = [];
  let length = 0;
  for (const [whole, name, index, single, double] of selectors.matchAll(selector)) {
    const quoted = double ?? `"${single?.replace(/\\.|"/g, (found) => requoted.get(found) ?? found)}"`;
    const segment = name ?? (index === undefined ? parseJson(quoted) : Number(index));
    if (typeof segment !== 'string' && typeof segment !== 'number') return undefined;
    path.push(segment);
    length += whole.length;
  }
  return length === selectors.length && path.length > 0 ? path : undefined;
}

const requoted = new Map([
  ["\\'", "'"],
  ['"', '\\"'],
]);

/** Sets a value, or adds to a string. An array grows one element at a time, so no index can ask for a vast one. */
function place(root: JsonObject, path: readonly Segment[], value: Json): boolean {
  let owner: unknown = root;
  for (const [depth, key] of path.entries()) {
    const container =
      typeof key === 'string' ? isJsonObject(owner) && owner : Array.isArray(owner) && key <= owner.length && owner;
    if (!container) return false;
    const earlier: unknown = Object.hasOwn(container, key) ? Reflect.get(container, key) : undefined;
    const next = path[depth + 1];
    if (next !== undefined) owner = earlier ?? (typeof next === 'number' ? [] : Object.create(null));
    else owner = typeof earlier === 'string' && typeof value === 'string' ? earlier + value : value;
    Object.defineProperty(container, key, { value: owner, enumerable: true, writable: true, configurable: true });
  }
  return true;
}
