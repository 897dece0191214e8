import * as z from 'zod/mini';
import { runEventSchema } from '../../lib/events/schema.js';
import { parseJson } from '../../lib/json.js';
import { Validator } from '../../lib/validator.js';
import type { LogEntry } from '../http/threads/runLog.js';

export const logVersion = 1;

const status = { segment: z.number(), final: z.optional(z.boolean()) };
const entry = new Validator(z.object({ ...status, event: z.optional(runEventSchema) }));

/** A run is JSON Lines of entries, cut anywhere into numbered pieces, so that no entry is too large for a message. */
const piece = z.object({
  version: z.literal(logVersion),
  run: z.string(),
  number: z.number(),
  at: z.number(),
  ...status,
  text: z.string(),
});
export type Piece = z.infer<typeof piece>;

export function readPiece(text: string): Piece {
  const stored = parseJson(text);
  if (z.validate(piece, stored)) return stored;
  const version = z.object({ version: z.number() }).safeParse(stored).data?.version;
  if (version === undefined || version === logVersion)
    throw new Error('The run log holds a message that is not of a run.');
  throw new Error(`The run log is in format version ${version}, and this release reads version ${logVersion}.`);
}

export function readEntry(line: string): LogEntry {
  const stored = parseJson(line);
  if (entry.accepts(stored)) return stored;
  throw new Error('The run log holds an entry that is not valid.');
}
