import * as z from 'zod/mini';
import type { JsonObject } from '../json.js';

/** The schema of an object that is tagged by its `type`. */
export const typed = <const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

type Kinds = Readonly<Record<string, z.core.$ZodObject>>;

/** A union of records that no one field tells apart. Make one with {@link byKind}. */
export type KindUnion<Named extends Kinds = Kinds> = z.ZodMiniUnion<Named[keyof Named][]> & {
  readonly kinds: Named;
  kindOf(record: JsonObject): string | undefined;
};

/** Every event of a dialect, in zod or zod/mini. */
export type EventSchema = z.core.$ZodDiscriminatedUnion | KindUnion;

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

type TypedUnion = z.core.$ZodType<{ type: string }> & {
  readonly def: { readonly options: readonly { readonly shape: { readonly type: z.ZodMiniLiteral } }[] };
};

/** The `type` of each event in a union. */
export function typesOf(union: TypedUnion): Set<unknown> {
  return new Set(union.def.options.flatMap(({ shape }) => shape.type.def.values));
}

/** A table with the same row for every event in a union. */
export function sameRow<Union extends TypedUnion, Row>(union: Union, row: Row) {
  // `Object.fromEntries` forgets its keys.
  return Object.fromEntries([...typesOf(union)].map((type) => [type, row])) as Record<z.infer<Union>['type'], Row>;
}
