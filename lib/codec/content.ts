import type { Content, Extra } from '../events/schema.js';
import { compact, isEmpty, isJsonObject, type Json, type JsonObject } from '../json.js';
import type { Fields } from './decode/draft.js';

/** The text and image blocks that several dialects spell as the hub does. */
type PlainBlock = Exclude<Content, { type: 'native' }>;

/**
 * Reads the blocks of a message or a tool result. One of an unknown kind is kept as `native`.
 * `blocks` holds any other fields that they had, by position: put it in the event's `fields`.
 */
export function readBlocks(wire: readonly PlainBlock[], dialect: string): { content: Content[]; blocks?: JsonObject } {
  const others: [number, JsonObject][] = [];
  const content = wire.map((block, position): Content => {
    const [known, rest] = split(block, dialect);
    if (!isEmpty(rest)) others.push([position, rest]);
    return known;
  });
  return others.length > 0 ? { content, blocks: Object.fromEntries(others) } : { content };
}

function split(block: PlainBlock, dialect: string): [Content, JsonObject] {
  switch (block.type) {
    case 'text': {
      const { type, text, ...rest } = block;
      return [{ type, text }, rest];
    }
    case 'image': {
      const { type, data, mimeType, ...rest } = block;
      return [{ type, data, mimeType }, rest];
    }
    default:
      return [{ type: 'native', dialect, block }, {}];
  }
}

/** The inverse of {@link readBlocks}. */
export function writeBlocks({ content, extra }: { content: readonly Content[]; extra?: Extra }): PlainBlock[] {
  const others = fieldsOf({ extra }, 'blocks');
  return content.map((block, position) => {
    // A native block goes back verbatim: it was valid in this dialect when it came.
    if (block.type === 'native') return block.block as PlainBlock;
    const rest = others?.[position];
    return isJsonObject(rest) ? { ...rest, ...block } : block;
  });
}

export function textOf(content: readonly Content[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

export function textContent(text: string): Content[] {
  return text === '' ? [] : [{ type: 'text', text }];
}

export function withoutNative(content: readonly Content[]): Content[] {
  return content.filter(({ type }) => type !== 'native');
}

/** For one group of an event's `fields`: the object, unless there is nothing in it. */
export function unlessEmpty(group: Fields): JsonObject | undefined {
  // `compact` removes the fields that are undefined, though not from the type.
  return isEmpty(group) ? undefined : (compact(group) as JsonObject);
}

/** One group of an event's `fields`, to spread back into the wire object that it came from. */
export function fieldsOf(event: { readonly extra?: Extra } | undefined, group: string): JsonObject | undefined {
  const fields = event?.extra?.fields?.[group];
  return isJsonObject(fields) ? fields : undefined;
}

/** An event's layout notes; none, when it came from another dialect. */
export function formOf(event: { readonly extra?: Extra } | undefined): JsonObject {
  return event?.extra?.form ?? {};
}

/** A note that a decoder took of a string. */
export function noted(note: Json | undefined): string | undefined {
  return typeof note === 'string' ? note : undefined;
}

/** Stands in for a name that the target requires and the source lacks. */
export const unknownName = 'unknown';

/** Reads {@link unknownName} back as absent. */
export function unlessUnknown(name: string | null | undefined): string | undefined {
  return name && name !== unknownName ? name : undefined;
}
