// A client sends `providerMetadata` back with the history, and each of the SDK's providers looks in a place of its own.
import { ownKey } from '../../formats/carried.js';
import { formOf, noted, type RunEvent, type RunState } from '../../kit.js';
import type { ProviderMetadata } from './schema.js';

/** An opaque value, and where in `providerMetadata` it goes. */
export interface Signed {
  readonly provider: string;
  readonly key: string;
  readonly signature: string;
}

export const redactedKey = 'redactedData';
const keys = ['signature', 'thoughtSignature', 'reasoningEncryptedContent', redactedKey];

const anthropic = ['anthropic', 'signature'] as const;
const google = ['google', 'thoughtSignature'] as const;

/** By the name of a provider or of a source dialect. */
const places = new Map<unknown, readonly [provider: string, key: string]>([
  ['anthropic', anthropic],
  ['claude-code', anthropic],
  ['gemini', google],
  ['google', google],
  ['openai-responses', ['openai', 'reasoningEncryptedContent']],
]);

/** Whether a run's source gives signatures only with its final message, long after their parts have ended. */
export function signsLast({ start }: RunState): boolean {
  return /^(pi(-|$)|arcturn$)/.test(start.dialect ?? '');
}

/** Takes the signature out of a chunk's metadata, so that an operator which drops it leaves no copy. */
export function readSigned(metadata: ProviderMetadata | undefined): { signed?: Signed; others?: ProviderMetadata } {
  for (const [provider, fields] of Object.entries(metadata ?? {})) {
    for (const key of keys) {
      const { [key]: signature, ...rest } = fields;
      if (typeof signature !== 'string') continue;
      const { [provider]: _, ...others } = metadata ?? {};
      const left = Object.keys(rest).length > 0 ? { ...others, [provider]: rest } : others;
      return { signed: { provider, key, signature }, others: Object.keys(left).length > 0 ? left : undefined };
    }
  }
  return { others: metadata };
}

export function signedBy(event: RunEvent & { redacted?: boolean }, signature: string, run: RunState): Signed {
  const form = formOf(event);
  const [provider, key] = places.get(run.step?.provider) ?? places.get(run.start.dialect) ?? [ownKey, 'signature'];
  return {
    provider: noted(form.provider) ?? provider,
    key: noted(form.key) ?? (event.redacted ? redactedKey : key),
    signature,
  };
}

export function withSigned(metadata: ProviderMetadata | undefined, signed: Signed | undefined) {
  if (!signed) return metadata;
  return { ...metadata, [signed.provider]: { ...metadata?.[signed.provider], [signed.key]: signed.signature } };
}
