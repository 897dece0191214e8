import { describe } from 'vitest';
import { arcturn } from '../../../../lib/dialects/index.js';
import { itHoldsForGeneratedRuns } from '../../../support/properties.js';

describe('arcturn', () => itHoldsForGeneratedRuns(arcturn, (read) => read.at(-1).type === 'runEnd'));
