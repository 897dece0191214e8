import * as z from 'zod/mini';
import { quote } from '../diagnostics.js';

// Nothing here takes `undefined`: an id that is missing by mistake must not let every agent's messages through.
const primitive = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const operators = z.strictObject({
  $in: z.exactOptional(z.readonly(z.array(primitive))),
  $ne: z.exactOptional(primitive),
  $exists: z.exactOptional(z.boolean()),
  $startsWith: z.exactOptional(z.string()),
  $endsWith: z.exactOptional(z.string()),
});
const condition = z.union([primitive, operators]);

/** A value that a field must equal, or operators that must all hold. */
export type Condition = z.infer<typeof condition>;

/** Conditions by the dotted path of a payload's field; all must hold. It is plain JSON, so a transport can route by it. */
export type BusFilter<Payload = unknown> = { readonly [Path in PathIn<Payload>]?: Condition };

/** The first name of a path is checked by the compiler, and whatever is below it is left open. */
type PathIn<Payload> = unknown extends Payload
  ? string
  : Payload extends object
    ? (keyof Payload & string) | `${keyof Payload & string}.${string}`
    : never;

type Test = (value: unknown) => boolean;

/** The test that a filter stands for. A malformed condition throws here, and not when a message comes. */
export function compileFilter(filter: BusFilter = {}): Test {
  const tests = Object.entries(filter).map(([path, given]): Test => {
    if (!z.validate(condition, given)) {
      const names = z.keyof(operators).options.join(', ');
      throw new TypeError(`The filter on ${quote(path)} must be a string, number, boolean or null, or use ${names}.`);
    }
    return path.split('.').reduceRight((holds: Test, key) => (owner) => holds(fieldOf(owner, key)), testOf(given));
  });
  return tests.length === 0 ? () => true : tests.reduce((first, rest) => (payload) => first(payload) && rest(payload));
}

function testOf(given: Condition): Test {
  if (typeof given !== 'object' || given === null) return (value) => value === given;
  const { $in, $ne, $exists, $startsWith, $endsWith } = given;
  const allowed = $in && new Set<unknown>($in);
  return (value) =>
    (allowed === undefined || allowed.has(value)) &&
    ($ne === undefined || value !== $ne) &&
    ($exists === undefined || (value !== undefined) === $exists) &&
    ($startsWith === undefined || (typeof value === 'string' && value.startsWith($startsWith))) &&
    ($endsWith === undefined || (typeof value === 'string' && value.endsWith($endsWith)));
}

export function fieldOf(owner: unknown, key: string): unknown {
  return typeof owner === 'object' && owner !== null && Object.hasOwn(owner, key) ? Reflect.get(owner, key) : undefined;
}
