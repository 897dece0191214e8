import { describe } from 'vitest';
import { inbrowserModel, inbrowserSession, inbrowserStrategy } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

describe('inbrowser-model', () => itConforms(inbrowserModel, { showsEnding: (read) => read.at(-1).kind === 'usage' }));

// With no end marker, a reply that asks for no tool is all the ending that there is.
describe('inbrowser-strategy', () =>
  itConforms(inbrowserStrategy, {
    showsEnding: (read) => {
      const kinds = read.map(({ kind }) => kind).filter((kind) => kind !== 'custom');
      const step = kinds.slice(kinds.lastIndexOf('turn_complete', -2) + 1);
      return kinds.at(-1) === 'turn_complete' && !step.includes('tool_call');
    },
  }));

describe('inbrowser-session', () =>
  itConforms(inbrowserSession, { showsEnding: (read) => read.at(-1).kind === 'completed' }));
