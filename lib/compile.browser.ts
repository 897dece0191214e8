/** zod's compiler would add 8 KB to a page, to save under a microsecond an event, and a strict CSP forbids it. */
export const compile = <Schema>(schema: Schema): Schema => schema;
