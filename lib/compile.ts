/** Makes a schema several times as fast to check. A browser bundle gets `compile.browser.ts` in place of this. */
export { compile } from 'zod/mini';
