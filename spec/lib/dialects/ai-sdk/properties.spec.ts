import { aiSdk } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

itConforms(aiSdk);
