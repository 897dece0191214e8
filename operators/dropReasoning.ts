import { filter, type MonoTypeOperatorFunction } from 'rxjs';
import type { RunEvent } from '../lib/events/schema.js';

/**
 * Leaves out reasoning parts and their signatures. The tokens that they cost are still counted.
 *
 * @example
 * events.pipe(dropReasoning());
 * // in:  -reasoning.start-Hmm-signature-reasoning.end-text.start-Hi-|
 * // out: ---------------------------------------------text.start-Hi-|
 */
export function dropReasoning(): MonoTypeOperatorFunction<RunEvent> {
  return filter((event) =>
    event.type === 'signature' ? event.of !== 'reasoning' : !event.type.startsWith('reasoning.'),
  );
}
