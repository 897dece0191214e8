import { describe } from 'vitest';
import { makaio } from '../../../../lib/dialects/index.js';
import { itHoldsForGeneratedRuns } from '../../../support/properties.js';

describe('makaio', () =>
  itHoldsForGeneratedRuns(makaio, (read) => read.some(({ subject }) => subject === 'agent.turn.completed')));
