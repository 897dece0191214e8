import * as z from 'zod/mini';
import { quote } from '../../../lib/diagnostics.js';
import { type Content, runEventSchema } from '../../../lib/events/schema.js';
import { parseExplained } from '../../../lib/explain.js';

export type BlockOf<Type extends Content['type']> = Extract<Content, { type: Type }>;

/** The prompt's blocks, when its framework takes them all. Leaving one out would ask a different question. */
export function promptBlocks<Type extends Content['type']>(
  prompt: readonly Content[],
  types: readonly Type[],
): BlockOf<Type>[] {
  const isTaken = (block: Content): block is BlockOf<Type> => types.some((type) => type === block.type);
  const refused = prompt.find((block) => !isTaken(block));
  if (!refused) return prompt.filter(isTaken);
  throw new TypeError(`This agent takes only ${types.join(' and ')} in a prompt, not a ${quote(refused.type)} block.`);
}

/** A prompt that is one text block, as the string that it came from. */
export function plainPrompt<Block extends Content>(prompt: Block[]): string | Block[] {
  const only: Content | undefined = prompt.length === 1 ? prompt[0] : undefined;
  return only?.type === 'text' ? only.text : prompt;
}

export function readPrompt(prompt: string | Content[]): Content[] {
  if (typeof prompt === 'string') return [{ type: 'text', text: prompt }];
  const { data, error } = parseExplained(runEventSchema, { type: 'input', role: 'user', content: prompt });
  if (data?.type === 'input') return data.content;
  throw new TypeError(`A prompt is a string, or an array of content blocks.\n${error && z.prettifyError(error)}`);
}
