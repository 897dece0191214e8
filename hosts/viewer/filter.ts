import type { Block } from './blocks.js';
import type { ViewData } from './data.js';

export interface Filter {
  readonly text: string;
  readonly type: string;
  readonly onlyMarked: boolean;
}

/** The source rows that pass. Text that no single event holds, being split over deltas, is found at the first of them. */
export function matching(
  { source, target }: ViewData,
  blocks: readonly Block[],
  { text, type, onlyMarked }: Filter,
): number[] {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  const holds = (...texts: (string | undefined)[]) => texts.some((one) => one !== undefined && pattern.test(one));
  const elsewhere = new Set([
    ...blocks.filter((block) => holds(block.text, block.result)).map(({ row }) => row),
    ...target.filter(({ json }) => holds(json)).map(({ origin }) => origin),
  ]);
  return source.flatMap((row, index) => {
    const passes = (type === '' || row.type === type) && (!onlyMarked || row.marks);
    return passes && (elsewhere.has(index) || holds(row.json, ...(row.marks ?? []).map((mark) => mark.text)))
      ? index
      : [];
  });
}
