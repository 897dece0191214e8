import { LatestLookup } from '../latestLookup.js';

/** One row for each variant of a union, keyed by its tag. A missing row fails to compile. */
export type Table<Event, Tag extends keyof Event> = {
  readonly [Type in Event[Tag] & string]: (event: Extract<Event, Record<Tag, Type>>) => void;
};

/** A table whose event type has been forgotten. */
export type AnyTable = Readonly<Record<string, ((event: never) => void) | undefined>>;

/** A row with nothing to do. Say why beside it. */
export function ignore(): void {}

/** Runs the row for an event's tag, if the table has one. The tag must be one that the schema knows. */
export function dispatch(table: AnyTable, type: string, event: object): void {
  // TypeScript cannot tie a row to its event through a key that is only known at run time.
  table[type]?.(event as never);
}

/** {@link dispatch} by the `type` of each event, where that was parsed and is no constant of the program. */
export function dispatcher(table: AnyTable): (event: { readonly type: string }) => void {
  const rows = new LatestLookup((type: string) => table[type]);
  return (event) => rows.get(event.type)?.(event as never);
}
