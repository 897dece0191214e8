import { filter, type OperatorFunction } from 'rxjs';

/** The fields in which the dialects name an event. The first that holds a string counts. */
const tagFields = ['type', 'kind', 'subject', 'method', 'object'] as const;

type TagIn<Event, Fields> = Fields extends readonly [infer Field extends string, ...infer Others]
  ? Event extends Record<Field, infer Tag extends string>
    ? Tag
    : TagIn<Event, Others>
  : never;
type TagOf<Event> = Event extends object ? TagIn<Event, typeof tagFields> : never;
type Families<Tag> = Tag extends `${infer Head}.${infer Rest}` ? `${Head}.*` | `${Head}.${Families<Rest>}` : never;
type Covered<Name> = Name extends `${infer Family}.*` ? `${Family}.${string}` : Name;
type Named<Event, Name> = Event extends object
  ? [TagOf<Event> & Covered<Name>] extends [never]
    ? never
    : Event
  : never;
type NameOf<Event> = TagOf<Event> | Families<TagOf<Event>>;

/**
 * Keeps the events with these names, and narrows their type. It works on run events, on any dialect's events and on
 * bus messages: the name is the `type`, `kind`, `subject`, `method` or `object`. `'tool.*'` stands for every name that
 * begins with `tool.`. The result is a selection, not a well-formed run.
 *
 * @example
 * events.pipe(ofType('tool.*', 'usage'));
 * // in:  -delta-tool.call-usage-tool.result-run.end-|
 * // out: -------tool.call-usage-tool.result---------|
 */
export function ofType<Event extends object, const Name extends NameOf<Event>>(
  ...names: [Name, ...Name[]]
): OperatorFunction<Event, Named<Event, Name>> {
  const exact = new Set<string>(names);
  const families = [...exact].filter((name) => name.endsWith('.*')).map((name) => name.slice(0, -1));
  return filter((event): event is Named<Event, Name> => {
    const tag = tagOf(event);
    return tag !== undefined && (exact.has(tag) || families.some((family) => tag.startsWith(family)));
  });
}

function tagOf(event: object): string | undefined {
  for (const field of tagFields) {
    const tag: unknown = Reflect.get(event, field);
    if (typeof tag === 'string') return tag;
  }
  return undefined;
}
