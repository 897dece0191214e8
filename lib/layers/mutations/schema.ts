// The audit record that @inbrowser/agent 0.2.0 writes to a project's event log.
import * as z from 'zod/mini';

const targetKinds = [
  'doc',
  'collection',
  'rules',
  'index',
  'service',
  'bucket',
  'hosting',
  'functions',
  'workspace',
  'other',
] as const;

/** The schema of {@link MutationEvent}. Fields that it does not name are kept. */
export const mutationEventSchema = z.looseObject({
  id: z.string(),
  ts: z.string(),
  agent: z._default(z.string(), 'host'),
  sessionId: z.string(),
  tool: z.string(),
  phase: z.enum(['plan', 'commit', 'rollback']),
  target: z.looseObject({ kind: z.enum(targetKinds), path: z.string(), label: z.optional(z.string()) }),
  args: z.optional(z.unknown()),
  before: z.optional(z.unknown()),
  after: z.optional(z.unknown()),
  reversible: z.boolean(),
  irreversibleReason: z.optional(z.string()),
  reverseOp: z.optional(
    z.looseObject({ tool: z.string(), args: z.optional(z.unknown()), description: z.optional(z.string()) }),
  ),
  metadata: z.optional(z.record(z.string(), z.unknown())),
});

/** One phase of one call to a mutating tool. Its values can hold a `Date`, a `Uint8Array` or a `bigint`. */
export type MutationEvent = z.infer<typeof mutationEventSchema>;
