import {
  type Content,
  compact,
  type Extra,
  type Usage as RunUsage,
  readBlocks,
  splitInput,
  writeBlocks,
} from '../../kit.js';
import type { ContentBlock, ToolContent, Usage } from './schema.js';

type Blocks = Parameters<typeof readBlocks>[0];
type WithContent = { readonly content: readonly Content[]; readonly extra?: Extra };

/** ACP spells text and images as the hub does. Any other block is kept as `native`. */
export const readContent = (blocks: readonly (ContentBlock | ToolContent)[]) => readBlocks(blocks as Blocks, 'acp');

export const writeContent = (event: WithContent): ContentBlock[] => writeBlocks(event);

export function readToolContent(items: readonly ToolContent[]) {
  const isPlain = ({ type }: ContentBlock) => type === 'text' || type === 'image';
  return readContent(items.map((item) => (item.type === 'content' && isPlain(item.content) ? item.content : item)));
}

export function writeToolContent(event: WithContent): ToolContent[] {
  return writeBlocks(event).map((content, position) =>
    // A native item goes back verbatim: it was valid in this dialect when it came.
    event.content[position]?.type === 'native' ? (content as object as ToolContent) : { type: 'content', content },
  );
}

/** Agents differ on whether the cache and the thoughts are counted apart, and the total shows which. */
export function readUsage(wire: Usage): RunUsage {
  const { inputTokens, outputTokens, totalTokens } = wire;
  const cacheRead = wire.cachedReadTokens ?? undefined;
  const cacheWrite = wire.cachedWriteTokens ?? undefined;
  const reasoning = wire.thoughtTokens ?? undefined;
  const cache = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const apart = totalTokens ? totalTokens - inputTokens - outputTokens : undefined;
  const hasCache = apart === 0 || (apart === reasoning && apart !== cache);
  const hasThoughts = apart === 0 || apart === cache;
  return {
    input: inputTokens + (hasCache ? 0 : cache),
    output: outputTokens + (hasThoughts ? 0 : (reasoning ?? 0)),
    cacheRead,
    cacheWrite,
    reasoning,
  };
}

export function writeUsage(usage: RunUsage): Usage {
  // The client drops a count that is not a whole number, zero or more.
  const count = (tokens: number) => Math.max(0, Math.round(tokens));
  const { uncached, cacheRead, cacheWrite } = splitInput(usage);
  const thoughts = Math.min(usage.reasoning ?? 0, usage.output);
  return compact({
    totalTokens: count(usage.input + usage.output),
    inputTokens: count(uncached),
    outputTokens: count(usage.output - thoughts),
    thoughtTokens: usage.reasoning === undefined ? undefined : count(thoughts),
    cachedReadTokens: usage.cacheRead === undefined ? undefined : count(cacheRead),
    cachedWriteTokens: usage.cacheWrite === undefined ? undefined : count(cacheWrite),
  });
}
