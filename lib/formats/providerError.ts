import * as z from 'zod/mini';
import { type Ending, failed, type JsonObject } from '../kit.js';

const code = z.nullish(z.union([z.string(), z.number()]));

/** What the providers' error objects have in common. Each fills in a different subset. */
export const errorFields = { message: z.nullish(z.string()), code, type: z.nullish(z.string()), status: code };

/** Some gateways send only the message. */
export const providerError = z.union([z.string(), z.object(errorFields)]);
export type ProviderError = z.infer<typeof providerError>;

/** The ending that an error stands for, with the most specific code that it gives. */
export function failedBy(error: ProviderError): Ending {
  if (typeof error === 'string') return failed(error);
  const stated = error.code ?? error.type ?? error.status;
  const name = stated === null || stated === undefined ? undefined : String(stated);
  return failed(error.message || `The provider reported ${name ? `the error ${name}` : 'an error'}.`, name);
}

/** The ending of a response whose stop reason says that it failed. */
export function failedAt(reason: string, explanation?: string): Ending {
  return failed(explanation || `The response stopped with ${reason}.`, reason);
}

/** Whether a record is an error and no more. One tagged with `kind` or `jsonrpc` is another dialect's. */
export function isBareError({ error, type = 'error', kind, jsonrpc }: JsonObject): boolean {
  return !!error && type === 'error' && kind === undefined && jsonrpc === undefined;
}
