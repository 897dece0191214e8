import * as z from 'zod/mini';
import type { Ending } from '../../events/ending.js';
import { parseJson } from '../../json.js';

const reason = z.object({ message: z.string(), code: z.nullish(z.union([z.string(), z.number()])) });
const errorBody = z.object({
  error: z.union([
    reason,
    z.pipe(
      z.string(),
      z.transform((message) => ({ message, code: null })),
    ),
  ]),
});

/** The failure stated by text that is not an event: an error object, or any body that came with an HTTP error. */
export function failureIn(text: string, status: number): Ending;
export function failureIn(text: string): Ending | undefined;
export function failureIn(text: string, status?: number): Ending | undefined {
  const parsed = parseJson(text);
  // An endpoint that streams a JSON array sends its error in one too.
  const body = Array.isArray(parsed) ? parsed[0] : parsed;
  const stated = errorBody.safeParse(body).data?.error ?? (status ? reason.safeParse(body).data : undefined);
  if (!stated && status === undefined) return undefined;
  const code = stated?.code ?? status;
  const message = stated?.message ?? `HTTP ${status} ${text.slice(0, 500)}`.trim();
  return { outcome: 'error', error: { message, code: code === undefined ? undefined : String(code) } };
}
