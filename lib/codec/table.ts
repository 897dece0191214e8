/** One row for each variant of a union, keyed by its tag. A missing row fails to compile. */
export type Table<Event, Tag extends keyof Event, Context extends unknown[] = []> = {
  readonly [Type in Event[Tag] & string]: (event: Extract<Event, Record<Tag, Type>>, ...context: Context) => void;
};

/** A table whose event type has been forgotten. */
export type AnyTable<Context extends unknown[] = []> = Readonly<
  Record<string, ((event: never, ...context: Context) => void) | undefined>
>;

/** A row with nothing to do. Say why beside it. */
export function ignore(): void {}

/** Runs the row for an event's tag, if the table has one. */
export function dispatch<Context extends unknown[]>(
  table: AnyTable<Context>,
  type: string,
  event: object,
  ...context: Context
): void {
  // TypeScript cannot tie a row to its event through a key that is only known at run time.
  if (Object.hasOwn(table, type)) table[type]?.(event as never, ...context);
}
