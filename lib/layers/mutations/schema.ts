// The audit record that @inbrowser/agent 0.2.0 writes to a project's event log.
import * as z from 'zod';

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
  agent: z.string().default('host'),
  sessionId: z.string(),
  tool: z.string(),
  phase: z.enum(['plan', 'commit', 'rollback']),
  target: z.looseObject({ kind: z.enum(targetKinds), path: z.string(), label: z.string().optional() }),
  args: z.unknown().optional(),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
  reversible: z.boolean(),
  irreversibleReason: z.string().optional(),
  reverseOp: z
    .looseObject({ tool: z.string(), args: z.unknown().optional(), description: z.string().optional() })
    .optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});

/** One phase of one call to a mutating tool. Its values can hold a `Date`, a `Uint8Array` or a `bigint`. */
export type MutationEvent = z.infer<typeof mutationEventSchema>;
