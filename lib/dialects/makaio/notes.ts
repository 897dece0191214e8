import type { Notes } from '../../kit.js';
import { unlessEmpty } from '../../kit.js';
import type { Identity } from './schema.js';
import { identityOf } from './values.js';

/** What lets the encoder write this very payload again: its ids, `fields` that the hub does not model, and `form`. */
export function notesOn(payload: Partial<Identity>, form?: Notes['form'], fields: Notes['fields'] = {}): Notes {
  return { fields: { payload: unlessEmpty(fields) }, form: { ids: identityOf(payload), ...form } };
}
