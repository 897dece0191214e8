import { show } from './labels.js';

/** One place where a value is not what was expected. */
export interface Difference {
  readonly path: string;
  readonly expected: string;
  readonly actual: unknown;
}

export interface Matching {
  readonly partial: boolean;
  /** What each {@link ref} stands for so far. */
  readonly refs: Map<string, unknown>;
}

/** An expected value that decides for itself what fits it. */
class Pattern {
  readonly differences: (actual: unknown, matching: Matching, path: string) => Difference[];
  /** How the pattern is printed in a failure. */
  readonly toJSON: () => unknown;

  constructor(printed: unknown, differences: Pattern['differences']) {
    this.differences = differences;
    this.toJSON = () => printed;
  }
}

/** Fits any value that has these fields, at any depth, whatever others it has. Arrays must be as long. */
export function like(fields: object): Pattern {
  return new Pattern(fields, (actual, { refs }, path) => differences(fields, actual, { partial: true, refs }, path));
}

/** Fits any id, the first time. Then the same name fits only that id, and no other name fits it. */
export function ref(name: string): Pattern {
  return new Pattern(`ref(${name})`, (actual, { refs }, path) => {
    const differs = (expected: string) => [{ path, expected: `ref(${name}), ${expected}`, actual }];
    if (refs.has(name)) return refs.get(name) === actual ? [] : differs(`which is ${show(refs.get(name))}`);
    if (typeof actual !== 'string' && typeof actual !== 'number') return differs('a string or a number');
    const [owner] = [...refs].find(([, id]) => id === actual) ?? [];
    if (owner !== undefined) return differs(`an id other than ref(${owner})`);
    refs.set(name, actual);
    return [];
  });
}

/** Fits as {@link like} does, but for the fields named `whole`, which are partial only where the whole match is. */
export function likeExcept(fields: object, whole: readonly string[]): Pattern {
  return new Pattern(fields, (actual, matching, path) => {
    const wholly = (value: unknown) =>
      new Pattern(value, (found, _, place) => differences(value, found, matching, place));
    const entries = Object.entries(fields).map(([key, value]) => [key, whole.includes(key) ? wholly(value) : value]);
    return like(Object.fromEntries(entries)).differences(actual, matching, path);
  });
}

/** A pattern that fits whatever passes a test. */
export function fitting(expected: string, fits: (actual: unknown) => boolean): Pattern {
  return new Pattern(expected, (actual, _, path) => (fits(actual) ? [] : [{ path, expected, actual }]));
}

/** Every place where `actual` does not fit `expected`. A field that is `undefined` counts as absent. */
export function differences(expected: unknown, actual: unknown, matching: Matching, path = ''): Difference[] {
  if (expected instanceof Pattern) return expected.differences(actual, matching, path);
  if (Object.is(expected, actual)) return [];
  const whole = () => [{ path, expected: show(expected), actual }];
  if (!isObject(expected)) return whole();
  if (typeof expected.asymmetricMatch === 'function') return expected.asymmetricMatch(actual) ? [] : whole();
  const text = actual instanceof Error ? actual.message : actual;
  if (expected instanceof RegExp && typeof text === 'string') return text.search(expected) >= 0 ? [] : whole();
  if (!isObject(actual)) return whole();
  const isRecord = kindOf(expected) === '[object Object]';
  if (kindOf(expected) !== kindOf(actual) && !(isRecord && matching.partial && !Array.isArray(actual))) return whole();

  const [wanted, found] = isRecord ? [expected, actual] : [contentsOf(expected), contentsOf(actual)];
  const isList = Array.isArray(wanted);
  const keys = new Set([...Object.keys(wanted), ...(matching.partial && !isList ? [] : Object.keys(found))]);
  const inside = [...keys].flatMap((key) => {
    const place = isList ? `${path}[${key}]` : path ? `${path}.${key}` : key;
    const own = Object.hasOwn(wanted, key);
    return differences(own ? Reflect.get(wanted, key) : undefined, Reflect.get(found, key), matching, place);
  });
  return inside.length === 0 && isList && wanted.length !== Reflect.get(found, 'length') ? whole() : inside;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function kindOf(value: object): string {
  return Object.prototype.toString.call(value);
}

/** What a built-in object holds, as fields that can be compared. */
function contentsOf(value: object): object {
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof Date) return { time: value.getTime() };
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>);
  // Anything else keeps its state out of sight, so only its text can be compared.
  return { text: String(value) };
}
