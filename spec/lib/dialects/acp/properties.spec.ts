import { acp } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

itConforms(acp);
