import * as z from 'zod/mini';
import { parseExplained } from '../../explain.js';
import { type MutationEvent, mutationEventSchema } from './schema.js';

const { shape } = mutationEventSchema;
const time = z.union([
  z.string(),
  z.pipe(
    z.date(),
    z.transform((date) => date.toISOString()),
  ),
]);

const mutationFilter = z.partial(
  z.strictObject({
    id: z.string(),
    sessionId: z.string(),
    tool: z.string(),
    agent: z.string(),
    phase: shape.phase,
    targetKind: shape.target.shape.kind,
    /** Inclusive. A string is compared with `ts` as text, so a prefix such as `2026-05` will do. */
    since: time,
    /** Exclusive. */
    until: time,
    /** `false` leaves out the commits that only mark a migration's progress. */
    includeBookkeeping: z.boolean(),
  }),
);

export type MutationFilter = z.input<typeof mutationFilter>;

const equalFields = ['id', 'sessionId', 'tool', 'agent', 'phase'] as const;

/**
 * Makes a predicate, for an Observable or an array, that holds when every field of the filter matches.
 * A field or a phase that does not exist is refused, since a slip would otherwise match everything or nothing.
 */
export function matchesMutation(filter: MutationFilter): (event: MutationEvent) => boolean {
  const { data: wanted, error } = parseExplained(mutationFilter, filter);
  if (error) throw new TypeError(`The mutation filter is not valid.\n${z.prettifyError(error)}`);
  const { targetKind, since, until, includeBookkeeping = true } = wanted;
  return (event) =>
    equalFields.every((field) => wanted[field] === undefined || wanted[field] === event[field]) &&
    (targetKind === undefined || event.target.kind === targetKind) &&
    (since === undefined || event.ts >= since) &&
    (until === undefined || event.ts < until) &&
    (includeBookkeeping || !isBookkeeping(event));
}

function isBookkeeping({ phase, metadata }: MutationEvent): boolean {
  return phase === 'commit' && (metadata?.type === 'migrate_applied' || metadata?.type === 'migrate_intent');
}
