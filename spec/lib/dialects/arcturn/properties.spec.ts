import { describe } from 'vitest';
import { arcturn } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

describe('arcturn', () => itConforms(arcturn, { showsEnding: (read) => read.at(-1).type === 'runEnd' }));
