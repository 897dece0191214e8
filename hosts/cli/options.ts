import { InvalidArgumentError } from 'commander';
import { type Limits, resolveLimits } from '../../lib/limits.js';
import { messageOf } from '../../lib/messageOf.js';

export function addLimit(setting: string, earlier: Partial<Limits> | undefined): Partial<Limits> {
  const [, name, value] = /^(\w+)=(\d+)$/.exec(setting) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it as name=number, such as jsonDepth=2000.');
  try {
    return resolveLimits({ ...earlier, [name]: Number(value) });
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export function addSecret(secret: string, earlier: readonly string[] = []): string[] {
  // As from a variable that is not set, which would leave the secret in.
  if (secret === '') throw new InvalidArgumentError('The secret is empty.');
  return [...earlier, secret];
}

export function speedOf(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above zero.');
}

export function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}
