import { describe } from 'vitest';
import { inbrowserModel, inbrowserSession, inbrowserStrategy } from '../../../../lib/dialects/index.js';
import { itHoldsForGeneratedRuns } from '../../../support/properties.js';

describe('inbrowser-model', () => itHoldsForGeneratedRuns(inbrowserModel, (read) => read.at(-1).kind === 'usage'));

// With no end marker, a reply that asks for no tool is all the ending that there is.
describe('inbrowser-strategy', () =>
  itHoldsForGeneratedRuns(inbrowserStrategy, (read) => {
    const kinds = read.map(({ kind }) => kind).filter((kind) => kind !== 'custom');
    const step = kinds.slice(kinds.lastIndexOf('turn_complete', -2) + 1);
    return kinds.at(-1) === 'turn_complete' && !step.includes('tool_call');
  }));

describe('inbrowser-session', () =>
  itHoldsForGeneratedRuns(inbrowserSession, (read) => read.at(-1).kind === 'completed'));
