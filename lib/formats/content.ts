import { type Content, isJsonObject, type Json, textContent } from '../kit.js';

/** Reads a string, or blocks as Anthropic or MCP writes them. A block that is not text or an image is kept as `native`. */
export function readContent(wire: Json | undefined, dialect: string): Content[] {
  if (typeof wire === 'string') return textContent(wire);
  const blocks: readonly Json[] = Array.isArray(wire) ? wire : [wire ?? null];
  return blocks.filter(isJsonObject).map((block): Content => {
    const { type, text, source } = block;
    if (type === 'text' && typeof text === 'string') return { type, text };
    const { data, media_type, mimeType = media_type } = isJsonObject(source) ? source : block;
    if (type === 'image' && typeof data === 'string' && typeof mimeType === 'string') return { type, data, mimeType };
    return { type: 'native', dialect, block };
  });
}
