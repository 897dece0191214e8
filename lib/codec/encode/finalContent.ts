import type { Extra } from '../../events/schema.js';
import type { Block } from '../../events/state.js';
import { isJsonObject } from '../../json.js';

/**
 * The content of a final message: each block as `render` writes it. On a trip back to the same dialect, the notes
 * from `confirmMessage` put back the blocks and fields that the hub does not model, where they were.
 */
export function finalContent<Rendered extends object>(
  blocks: readonly Block[],
  extra: Extra | undefined,
  render: (block: Block) => Rendered | undefined,
): Rendered[] {
  const { layout, omitted } = extra?.form ?? {};
  const fields = isJsonObject(extra?.fields?.content) ? extra.fields.content : {};
  const unplaced = new Map<unknown, Block>(blocks.map((block) => [block.id, block]));
  for (const id of Array.isArray(omitted) ? omitted : []) unplaced.delete(id);

  const placed = (Array.isArray(layout) ? layout : []).map((id, position) => {
    const own = fields[position];
    // An opaque block goes back verbatim: it was valid in this dialect when it came.
    if (id === null) return isJsonObject(own) ? (own as Rendered) : undefined;
    const block = unplaced.get(id);
    unplaced.delete(id);
    const rendered = block && render(block);
    return rendered && isJsonObject(own) ? { ...rendered, ...own } : rendered;
  });
  return [...placed, ...[...unplaced.values()].map(render)].filter((block) => block !== undefined);
}
