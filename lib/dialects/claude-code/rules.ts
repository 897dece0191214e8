import { messageRules } from '../../formats/anthropic/rules.js';
import { dispatch, type Expect, type Rows, type Rules } from '../../kit.js';
import type { claudeCodeEvent } from './schema.js';

export function claudeCodeRules(expect: Expect): Rules<Partial<Rows<typeof claudeCodeEvent>>> {
  /** The stream events of each agent, by the call that started it. */
  const streams = new Map<string, ReturnType<typeof messageRules>>();
  /** The calls that have no result yet. One left pending can be answered in the next turn. */
  const calls = new Set<string>();
  let inTurn = false;

  const enter = ({ parent_tool_use_id }: { parent_tool_use_id?: string | null }) => {
    inTurn ||= !parent_tool_use_id;
  };

  return {
    on: {
      'system/init': () => enter({}),
      assistant: (line) => {
        enter(line);
        for (const block of line.message.content ?? []) if (block.type === 'tool_use') calls.add(block.id);
      },
      stream_event: (line) => {
        const { event } = line;
        const agent = line.parent_tool_use_id ?? '';
        if (event.type === 'ping') return;
        enter(line);
        // An attempt that fails is left unfinished, and the next simply starts.
        const stream = (event.type !== 'message_start' && streams.get(agent)) || messageRules(expect);
        streams.set(agent, stream);
        dispatch(stream.on, event.type, event);
        if (!stream.streaming) streams.delete(agent);
      },
      user: (line) => {
        const { content } = line.message;
        for (const { type, tool_use_id } of typeof content === 'string' ? [] : content) {
          if (type !== 'tool_result') continue;
          enter(line);
          expect(calls.delete(tool_use_id ?? ''), 'a tool result names a call that was made and has no result yet');
        }
      },
      result: () => {
        inTurn = false;
        streams.delete('');
      },
    },
    end: () => expect(!inTurn, 'a turn ends with a result'),
  };
}
