import { describe } from 'vitest';
import { makaio } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

describe('makaio', () =>
  itConforms(makaio, { showsEnding: (read) => read.some(({ subject }) => subject === 'agent.turn.completed') }));
