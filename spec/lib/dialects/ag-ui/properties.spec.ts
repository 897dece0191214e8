import { agUi } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

itConforms(agUi);
