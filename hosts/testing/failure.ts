import { messageOf } from '../../lib/messageOf.js';
import { printable } from './diagram/labels.js';

/** Every assertion of the kit fails with this, which is all that a test runner needs. */
export class AssertionFailure extends Error {
  override readonly name = 'AssertionError';
}

/** Fails with a list of what is wrong, unless the list is empty. */
export function assertNone(heading: string, faults: readonly string[]): void {
  if (faults.length === 0) return;
  const shown = faults.length > 10 ? [...faults.slice(0, 10), `… and ${faults.length - 10} more`] : faults;
  throw new AssertionFailure([`${heading}:`, ...shown.map(printable)].join('\n  '));
}

/** The same failure, with the case that it happened in said first. */
export function inContext(context: string, cause: unknown): AssertionFailure {
  return new AssertionFailure(`${context}\n${messageOf(cause)}`, { cause });
}
