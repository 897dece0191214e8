import type { RunEvent, RunEventOf, RunEventType } from '../../events/schema.js';
import type { Json } from '../../json.js';

export type Fields = { readonly [key: string]: Json | undefined };

/** What becomes an event's `extra`: `fields` for data that the hub does not model, `form` for layout and ids. */
export interface Notes {
  readonly fields?: Fields;
  readonly form?: Fields;
}

type Unstamped<Event> = Event extends RunEvent ? Omit<Event, 'run' | 'at' | 'extra'> & Notes : never;

/** A run event as a decoder states it: the run, the time and the dialect tag are filled in, and the rest is copied. */
export type Draft<Type extends RunEventType = RunEventType> = Unstamped<RunEventOf<Type>>;

/** A {@link Draft} without its type. */
export type Details<Type extends RunEventType> = Omit<Draft<Type>, 'type'>;
