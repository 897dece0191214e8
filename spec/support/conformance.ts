import { assertFaithful, assertSound } from '../../hosts/testing/conformance/faithful.js';
import { withCodes } from './run.js';

export { withLooseIds } from '../../hosts/testing/conformance/faithful.js';

export const expectWellFormed = (events) => assertSound(events);
export const expectFaithful = (events, target) => withCodes(assertFaithful(events, target));
