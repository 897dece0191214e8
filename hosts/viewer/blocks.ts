import type { AssistantMessage, Message, MessagePart } from '../../lib/events/message.js';
import type { Content } from '../../lib/events/schema.js';
import type { ViewData } from './data.js';
import { describeUsage } from './words.js';

/** One paragraph of the conversation. */
export interface Block {
  readonly kind: string;
  readonly depth: number;
  readonly label?: string;
  readonly status?: string;
  readonly text: string;
  readonly result?: string;
  /** The first source row that had a hand in it. */
  row?: number;
}

/** The conversation as blocks, and for each source row the block that it changed. */
export function blocksOf({ messages, source }: ViewData): { blocks: Block[]; blockOfRow: (number | undefined)[] } {
  const groups = messages.map(blocksOfMessage);
  let total = 0;
  const starts = groups.map(({ length }) => {
    total += length;
    return total - length;
  });
  const blocks = groups.flat();
  const blockOfRow = source.map(({ place }, row) => {
    if (!place) return undefined;
    const [message, part] = place;
    // A row that changed no part is about the message as a whole, which its last block sums up.
    const position = (starts[message] ?? 0) + (part < 0 ? (groups[message]?.length ?? 1) - 1 : part);
    const block = blocks[position];
    if (block) block.row ??= row;
    return position;
  });
  return { blocks, blockOfRow };
}

function blocksOfMessage(message: Message): Block[] {
  const { depth } = message;
  if (message.role !== 'assistant')
    return [{ kind: message.role, depth, label: message.role, text: textOf(message.content) }];
  return [
    ...message.parts.map((part) => ({ depth, ...blockOfPart(part) })),
    { kind: 'step', depth, ...footer(message) },
  ];
}

function blockOfPart(part: MessagePart): Omit<Block, 'depth'> {
  const { type: kind } = part;
  switch (part.type) {
    case 'text':
    case 'reasoning':
      return {
        kind,
        text: part.redacted ? '(withheld by the provider)' : part.text,
        status: part.status === 'cut' ? 'cut' : undefined,
      };
    case 'tool': {
      const { name, status, malformed, input, args, editedArgs = args, result, progress } = part;
      const output = result && (textOf(result.content) || JSON.stringify(result.data));
      return {
        kind,
        label: name,
        status,
        text: malformed ?? JSON.stringify(editedArgs) ?? input,
        result: output ?? progress?.text,
      };
    }
    case 'plan':
      return {
        kind,
        label: kind,
        text: part.items?.map(({ text, status }) => `${text} (${status})`).join('\n') ?? part.text ?? '',
      };
    case 'source':
      return { kind, label: kind, text: [part.title, part.url].filter(Boolean).join(' ') };
    case 'file':
      return { kind, label: kind, text: part.name ?? part.mimeType };
    case 'notice':
      return { kind, label: part.level, text: part.text };
  }
}

function footer({ model, stop, usage, error, outcome, abandoned }: AssistantMessage): Pick<Block, 'text' | 'status'> {
  const facts = [model, stop && `stop: ${stop}`, usage && describeUsage(usage), error?.message];
  return { text: facts.filter(Boolean).join(' · '), status: abandoned ? 'abandoned' : outcome };
}

function textOf(content: readonly Content[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}
