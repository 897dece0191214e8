import {
  type Content,
  fieldsOf,
  formOf,
  isJsonObject,
  type JsonObject,
  type Notes,
  type RunEventOf,
  textContent,
  textOf,
  unlessEmpty,
} from '../../kit.js';
import type { ContentPart } from './schema.js';

/** Reads the content of a message or a result. Parts other than text and inline images are kept as `native`. */
export function readContent(wire: string | readonly ContentPart[]): Required<Notes> & { content: Content[] } {
  if (typeof wire === 'string') return { content: textContent(wire), fields: {}, form: {} };
  const parts = wire.map(split);
  const blocks = unlessEmpty(Object.fromEntries(parts.map(([, rest], position) => [position, unlessEmpty(rest)])));
  return { content: parts.map(([block]) => block), fields: { blocks }, form: { parts: true } };
}

function split(part: ContentPart): [Content, JsonObject] {
  if (part.type === 'text') {
    const { type, text, ...rest } = part;
    return [{ type, text }, rest];
  }
  if (part.type === 'image' && part.source.type === 'data') {
    const { type, source, ...rest } = part;
    return [{ type, data: source.value, mimeType: source.mimeType }, rest];
  }
  return [{ type: 'native', dialect: 'ag-ui', block: part }, {}];
}

/** The inverse of {@link readContent}. Plain text is a string, which clients from before 1.0 can read too. */
export function writeContent(event: RunEventOf<'input' | 'tool.result'>): string | ContentPart[] {
  const { content } = event;
  if (!formOf(event).parts && content.length < 2 && content.every(({ type }) => type === 'text'))
    return textOf(content);
  const blocks = fieldsOf(event, 'blocks');
  return content.map((block, position) => {
    // A native part goes back verbatim: it was valid in this dialect when it came.
    if (block.type === 'native') return block.block as ContentPart;
    const given = blocks?.[position];
    const rest = isJsonObject(given) ? given : {};
    if (block.type === 'text') return { ...rest, type: 'text', text: block.text };
    return { ...rest, type: 'image', source: { type: 'data', value: block.data, mimeType: block.mimeType } };
  });
}
