import { it } from 'vitest';
import { conformanceChecks } from '../../hosts/testing/arbitraries.js';
import { search } from './arbitraries.js';

/** The conformance suite, as a spec for each check. */
export function itConforms(dialect, options?) {
  for (const { name, run } of conformanceChecks(dialect, { ...search, ...options })) it(name, run);
}
