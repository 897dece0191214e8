import { describe } from 'vitest';
import { claudeCode } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';
import { itReads } from '../../../support/reading.js';

const init = { type: 'system', subtype: 'init', session_id: 's' };
const line = (id, block, more?) => ({
  type: 'assistant',
  message: { id, content: [block], usage: { input_tokens: 99, output_tokens: 99 } },
  ...more,
});
const say = (id, text, more?) => line(id, { type: 'text', text }, more);
const use = (id, call, name = 'Bash') => line(id, { type: 'tool_use', id: call, name, input: { command: 'ls' } });
const answer = (call, more?) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: call, content: 'out', ...more }] },
});
const result = (more?) => ({
  type: 'result',
  subtype: 'success',
  usage: { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 7 },
  ...more,
});
const stream = (event) => ({ type: 'stream_event', event });
const begin = (id) => [
  stream({ type: 'message_start', message: { id } }),
  stream({ type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } }),
];
const delta = (text) => stream({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } });
const finish = [
  stream({ type: 'content_block_stop', index: 0 }),
  stream({ type: 'message_delta', delta: { stop_reason: 'end_turn' } }),
  stream({ type: 'message_stop' }),
];
const streamed = [...begin('m'), delta('Hel'), delta('lo'), say('m', 'Hello'), ...finish];
const asking = (call) => ({
  type: 'control_request',
  request_id: 'q',
  request: { subtype: 'can_use_tool', tool_name: 'Bash', input: {}, tool_use_id: call },
});

itReads(claudeCode, [
  [
    "says text once that comes three times, and counts only the result's usage",
    [init, ...streamed, result({ result: 'Hello' })],
    { parts: ['Hello'], usage: { input: 15, output: 7 } },
  ],
  [
    'keeps two messages that say the same, with no init',
    [say('a', 'OK'), say('b', 'OK'), result({ result: 'OK' })],
    { parts: ['OK', 'OK'] },
  ],
  ['reads an answer that is only in the result', [init, result({ result: '42' })], { text: '42' }],
  ['does not take the end of a message for the end of the turn', [init, ...streamed], { outcome: 'truncated' }],
  [
    'reads a success that is an error as one, without the made-up message',
    [
      init,
      say('x', 'Invalid key', { error: 'authentication_failed' }),
      result({ is_error: true, result: 'Invalid key' }),
    ],
    { text: '', outcomes: ['error'], error: { message: 'Invalid key', code: 'authentication_failed' } },
  ],
  [
    'tells an interrupt from an error',
    [init, use('m', 'c'), result({ subtype: 'error_during_execution', terminal_reason: 'aborted_tools' })],
    { outcome: 'aborted' },
  ],
  [
    'keeps a retry apart from the failed attempt',
    [
      init,
      ...begin('a'),
      delta('The ans'),
      { type: 'system', subtype: 'api_retry', attempt: 1 },
      ...streamed,
      result(),
    ],
    { parts: ['The ans', 'Hello'], abandoned: 1 },
  ],
  [
    'carries a signature',
    [init, line('m', { type: 'thinking', thinking: 'Hm', signature: 'S+/=' }), result()],
    { reasoning: 'Hm', signatures: ['S+/='] },
  ],
  [
    'pairs parallel calls with their results by id',
    [init, use('m', 'a'), use('m', 'b'), answer('b', { is_error: true }), answer('a'), result()],
    {
      tools: [
        { id: 'a', isError: false },
        { id: 'b', isError: true },
      ],
    },
  ],
  [
    'tells a denial from a failure',
    [
      init,
      use('m', 'c'),
      { type: 'system', subtype: 'permission_denied', tool_use_id: 'c' },
      answer('c', { is_error: true }),
      result(),
    ],
    { statuses: ['denied'] },
  ],
  [
    'makes a call of a request for approval, and never takes no answer for a yes',
    [init, asking('c')],
    { runnable: ['c'], verdicts: ['cancelled'], outcome: 'truncated' },
  ],
  [
    'keeps a sub-agent out of the text',
    [
      init,
      say('a', 'A'),
      use('a', 'c', 'Agent'),
      say('x', 'x', { parent_tool_use_id: 'c' }),
      answer('c'),
      say('b', 'B'),
      result(),
    ],
    { text: 'AB', subagentText: 'x', outcomes: ['completed'] },
  ],
  [
    'passes over what is new',
    [
      { type: 'rate_limit_event' },
      init,
      { type: 'system', subtype: 'novel' },
      say('m', 'Hi', { parent_tool_use_id: null }),
      result(),
    ],
    { text: 'Hi', outcomes: ['completed'] },
  ],
  [
    'never offers a call that a refusal cut',
    [
      init,
      begin('m')[0],
      stream({ type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'c', name: 'Bash' } }),
      finish[0],
      stream({ type: 'message_delta', delta: { stop_reason: 'refusal' } }),
      finish[2],
      result(),
    ],
    { stop: 'refusal', runnable: [] },
  ],
  [
    'nor one in a line that was interrupted',
    [init, { ...use('m', 'c'), aborted: true }, result({ terminal_reason: 'aborted_streaming' })],
    { outcome: 'aborted', tools: [{ id: 'c' }], runnable: [] },
  ],
]);

describe('conformance', () =>
  itConforms(claudeCode, {
    samples: [{ events: [init, use('a', 'c'), answer('c'), ...streamed, result()], summary: { text: 'Hello' } }],
  }));
