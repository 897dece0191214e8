/** Every assertion of the kit fails with this, which is all that a test runner needs. */
export class AssertionFailure extends Error {
  override readonly name = 'AssertionError';
}

/** Fails with a list of what is wrong, unless the list is empty. */
export function assertNone(heading: string, faults: readonly string[]): void {
  if (faults.length === 0) return;
  const shown = faults.length > 10 ? [...faults.slice(0, 10), `… and ${faults.length - 10} more`] : faults;
  throw new AssertionFailure([`${heading}:`, ...shown].join('\n  '));
}
