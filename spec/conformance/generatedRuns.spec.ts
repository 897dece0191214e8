import fc from 'fast-check';
import { it } from 'vitest';
import { conversation, seeded } from '../support/arbitraries.js';
import { expectWellFormed } from '../support/conformance.js';

it('generates well-formed runs', () => {
  fc.assert(fc.property(conversation, expectWellFormed), seeded(100));
});
