import type { AgentEvent, InputTransformation } from './schema.js';

/**
 * The notices that a message's `inputTransformations` give, one for each whose reason is known. A live stream
 * already holds them; this is for a host that shows messages from a store, or from a history replay.
 */
export function inputTransformationNotices(
  transformations: readonly InputTransformation[] = [],
): Extract<AgentEvent, { type: 'notice' }>[] {
  return transformations.flatMap(({ path, reason }) => {
    const change = `The provider changed the request at ${path}`;
    if (reason === 'prefix_binding_mismatch') {
      return { type: 'notice', level: 'warn', text: `${change}: the history before a thinking block was altered.` };
    }
    if (reason === 'model_binding_mismatch') {
      return { type: 'notice', level: 'info', text: `${change}: a thinking block came from another model.` };
    }
    return [];
  });
}
