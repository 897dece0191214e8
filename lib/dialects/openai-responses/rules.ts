import type { Expect, Rules, Table } from '../../kit.js';
import type { OpenaiResponsesEvent } from './schema.js';

type Placed = { readonly output_index?: number | null };

export function openaiResponsesRules(expect: Expect): Rules<Partial<Table<OpenaiResponsesEvent, 'type'>>> {
  const ending = 'a response ends with response.completed, response.incomplete, response.failed or error';
  /** The type of each item that is open, by its output index. */
  const open = new Map<number, string>();
  let phase: 'between' | 'starting' | 'output' | 'failed' = 'between';

  const inResponse = () => {
    if (
      !expect(
        phase === 'starting' || phase === 'output',
        'response.created comes first, and no output follows the ending',
      )
    )
      return false;
    phase = 'output';
    return true;
  };
  const start = () => {
    expect(phase !== 'output', ending);
    phase = 'starting';
    open.clear();
  };
  const stop = () => {
    expect(phase !== 'between', 'a response is created before it ends, and ends once');
    phase = 'between';
  };
  const within = (type: string) => (event: Placed) =>
    inResponse() && expect(open.get(event.output_index ?? 0) === type, `this event belongs to an open ${type} item`);

  return {
    on: {
      'response.created': start,
      'response.queued': start,
      'response.completed': () => {
        expect(open.size === 0, 'a completed response has finished its items');
        stop();
      },
      'response.incomplete': stop,
      'response.failed': stop,
      'response.done': () => {
        phase = 'between';
      },
      error: () => {
        phase = 'failed';
      },
      'response.output_item.added': ({ output_index, item }) => {
        if (inResponse()) expect(!open.has(output_index ?? 0), 'an item is added once');
        open.set(output_index ?? 0, item.type);
      },
      'response.output_item.done': ({ output_index }) =>
        inResponse() && expect(open.delete(output_index ?? 0), 'output_item.done closes an open item'),
      'response.output_text.delta': within('message'),
      'response.refusal.delta': within('message'),
      'response.reasoning_text.delta': within('reasoning'),
      'response.reasoning_summary_text.delta': within('reasoning'),
      'response.function_call_arguments.delta': within('function_call'),
      'response.mcp_call_arguments.delta': within('mcp_call'),
      'response.custom_tool_call_input.delta': within('custom_tool_call'),
      'response.code_interpreter_call_code.delta': within('code_interpreter_call'),
    },
    end: () => expect(phase === 'between' || phase === 'failed', ending),
  };
}
