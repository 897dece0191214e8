import type { Expect, Table } from '../../kit.js';
import type { StreamEvent } from './schema.js';

/** The block that each kind of delta adds to, by how its type ends. */
const blockEndings = new Map([
  ['text_delta', 'text'],
  ['citations_delta', 'text'],
  ['thinking_delta', 'thinking'],
  ['signature_delta', 'thinking'],
  ['input_json_delta', 'tool_use'],
]);

/** The order of one agent's stream events. `streaming` is true from a message's start to its end. */
export function messageRules(expect: Expect) {
  const open = new Map<number, string>();
  let stop: string | undefined;
  const inMessage = () => expect(rules.streaming, 'message_start comes first, and nothing follows message_stop');

  const on: Partial<Table<StreamEvent, 'type'>> = {
    message_start: ({ message }) => {
      expect(!rules.streaming, 'a message stops before the next starts');
      rules.streaming = true;
      stop = message.stop_reason ?? undefined;
      open.clear();
    },
    content_block_start: ({ index, content_block }) => {
      if (inMessage()) expect(!open.has(index), 'a block starts once');
      open.set(index, content_block.type);
    },
    content_block_delta: ({ index, delta }) =>
      inMessage() &&
      expect(
        !!open.get(index)?.endsWith(blockEndings.get(delta.type) ?? ''),
        'a delta adds to an open block of its kind',
      ),
    content_block_stop: ({ index }) =>
      inMessage() && expect(open.delete(index), 'content_block_stop closes an open block'),
    message_delta: ({ delta }) => {
      inMessage();
      stop = delta.stop_reason ?? stop;
    },
    message_stop: () => {
      if (inMessage() && expect(stop !== undefined, 'a message gives its stop reason before it stops')) {
        const finished = stop === 'end_turn' || stop === 'tool_use';
        expect(open.size === 0 || !finished, 'a finished message closes its blocks');
      }
      rules.streaming = false;
    },
    error: () => {
      rules.streaming = false;
    },
  };
  const rules = { on, streaming: false };
  return rules;
}
