import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';

/**
 * `safeParse`, with issues in words. Our schemas are zod/mini's, which halves what zod adds to a bundle, and that has
 * no messages until a locale is set for the whole process. A library must not do that.
 */
export function parseExplained<Schema extends z.core.$ZodType>(schema: Schema, value: unknown) {
  return z.safeParse(schema, value, { error: english().localeError });
}
