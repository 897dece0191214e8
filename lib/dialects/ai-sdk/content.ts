import * as z from 'zod/mini';
import {
  type Content,
  contentSchema,
  fieldsOf,
  hasDetails,
  isJsonObject,
  type Json,
  type JsonObject,
  type RunEventOf,
  textContent,
  textOf,
  unlessEmpty,
} from '../../kit.js';
import type { Marks } from './conventions.js';
import type { UserPart } from './schema.js';

type Result = Pick<RunEventOf<'tool.result'>, 'content' | 'data' | 'details'>;

const isPlain = (content: readonly Content[]) =>
  content.length < 2 && content.every((block) => block.type === 'text' && block.text !== '');

/** A chunk has one `output`: the structured result if there is one, or else the text, or else the blocks. */
export function writeOutput(result: Result): { output: Json; marks: Marks } {
  const { content, data } = result;
  const details = hasDetails(result) ? result.details : undefined;
  if (data !== undefined) {
    const outputIs = typeof data === 'string' ? 'data' : undefined;
    return { output: data, marks: { outputIs, content: content.length > 0 ? content : undefined, details } };
  }
  return isPlain(content)
    ? { output: textOf(content), marks: { details } }
    : { output: content, marks: { outputIs: 'content', details } };
}

export function readOutput(output: Json = null, { outputIs, content = [], details }: Marks): Result {
  const blocks = outputIs === 'content' && z.array(contentSchema).safeParse(output).data;
  if (blocks) return { content: blocks, details };
  if (typeof output === 'string' && outputIs !== 'data') return { content: textContent(output), details };
  return { content, data: output, details };
}

/** A failure has only text to show. */
export function writeFailure(result: Result): { errorText: string; marks: Marks } {
  const { content, data } = result;
  const shown = content.length === 0 && data !== undefined ? JSON.stringify(data) : textOf(content);
  const isExact = isPlain(content) && shown === textOf(content);
  const details = hasDetails(result) ? result.details : undefined;
  return { errorText: shown, marks: { content: isExact ? undefined : content, data, details } };
}

export function readFailure(errorText: string, { content = textContent(errorText), data, details }: Marks): Result {
  return { content, data, details };
}

/** Reads the parts of a user's message. A file that is not an inline image is kept as `native`. */
export function readUserParts(parts: readonly UserPart[]): Content[] {
  return parts.map((part): Content => {
    if (part.type === 'text') return { type: 'text', text: part.text };
    const prefix = `data:${part.mediaType};base64,`;
    return part.mediaType?.startsWith('image/') && part.url.startsWith(prefix)
      ? { type: 'image', data: part.url.slice(prefix.length), mimeType: part.mediaType }
      : { type: 'native', dialect: 'ai-sdk', block: part };
  });
}

/** What {@link readUserParts} leaves out of each part, by the part's position. */
export function besideUserParts(parts: readonly UserPart[]): JsonObject | undefined {
  const besides = readUserParts(parts).map(({ type }, position) => {
    const part = type === 'native' ? undefined : parts[position];
    const filename = part?.type === 'file' ? part.filename : undefined;
    return [position, unlessEmpty({ filename, providerMetadata: part?.providerMetadata })];
  });
  return unlessEmpty(Object.fromEntries(besides));
}

export function writeUserParts(event: RunEventOf<'input'>): UserPart[] {
  const besides = fieldsOf(event, 'parts');
  return event.content.map((block, position) => {
    // A native part goes back verbatim: it was valid in this dialect when it came.
    if (block.type === 'native') return block.block as UserPart;
    const given = besides?.[position];
    const rest = isJsonObject(given) ? given : {};
    if (block.type === 'text') return { ...rest, type: 'text', text: block.text };
    return { ...rest, type: 'file', mediaType: block.mimeType, url: `data:${block.mimeType};base64,${block.data}` };
  });
}
