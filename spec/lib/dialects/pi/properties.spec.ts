import { describe } from 'vitest';
import { pi, piFive, piJson } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';

describe.each([pi, piJson])('$id', (shape) =>
  itConforms(shape, {
    showsEnding: (read) =>
      read.findLast(({ type }) => type.startsWith('agent_'))?.type !== 'agent_start' && !read.at(-1).willRetry,
  }),
);

// With no end marker, a reply that asks for no tool is all the ending that there is.
describe('pi-five', () =>
  itConforms(piFive, {
    showsEnding: (read) => {
      const last = read.findLast(({ message }) => message && message.role !== 'toolResult');
      const { role, content, stopReason } = last.message;
      const isFinal = stopReason === 'length' || !content.some(({ type }) => type === 'toolCall');
      return last.type === 'message_end' && role === 'assistant'
        ? isFinal
        : read.at(-1).type === 'message_start' && role !== 'assistant';
    },
  }));
