import * as z from 'zod';
import type { JsonObject } from '../json.js';

/** The schema of an object that is tagged by its `type`. */
export const typed = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

type Kinds = Readonly<Record<string, z.ZodObject>>;

/** A union of records that no one field tells apart. Make one with {@link byKind}. */
export type KindUnion<Named extends Kinds = Kinds> = z.ZodUnion<Named[keyof Named][]> & {
  readonly kinds: Named;
  kindOf(record: JsonObject): string | undefined;
};

/** Every event of a dialect. */
export type EventSchema = z.ZodDiscriminatedUnion | KindUnion;

/**
 * The schema of a dialect whose records have no single tag. Its tables have a row for each of `kinds`, and `kindOf`
 * names the one that a record claims to be. A record for which it gives any other name, or none, is an unknown event.
 *
 * @example
 * byKind({ chunk, failure }, (record) => (record.choices ? 'chunk' : record.error ? 'failure' : undefined));
 */
export function byKind<Named extends Kinds>(kinds: Named, kindOf: KindUnion['kindOf']): KindUnion<Named> {
  // `Object.values` forgets which schemas they are.
  return Object.assign(z.union(Object.values(kinds) as Named[keyof Named][]), { kinds, kindOf });
}
