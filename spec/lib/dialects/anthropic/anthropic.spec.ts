import { describe } from 'vitest';
import { anthropic } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';
import { itReads } from '../../../support/reading.js';

const start = (usage = { input_tokens: 10, output_tokens: 1 }, more?) => ({
  type: 'message_start',
  message: { id: 'm', model: 'claude', usage, ...more },
});
const open = (index, block) => ({ type: 'content_block_start', index, content_block: block });
const delta = (index, fields) => ({ type: 'content_block_delta', index, delta: fields });
const close = (index) => ({ type: 'content_block_stop', index });
const end = (stop_reason = 'end_turn', usage = { output_tokens: 7 }) => [
  { type: 'message_delta', delta: { stop_reason }, usage },
  { type: 'message_stop' },
];
const say = (index, text) => delta(index, { type: 'text_delta', text });
const text = (index, ...pieces) => [
  open(index, { type: 'text', text: '' }),
  ...pieces.map((piece) => say(index, piece)),
  close(index),
];
const tool = (index, id) => open(index, { type: 'tool_use', id, name: 'read', input: {} });
const args = (index, partial_json) => delta(index, { type: 'input_json_delta', partial_json });
const thinking = [
  open(0, { type: 'thinking', thinking: '' }),
  delta(0, { type: 'thinking_delta', thinking: 'Hm' }),
  delta(0, { type: 'signature_delta', signature: 'S+/=' }),
  close(0),
];
const search = (content) => [
  open(0, { type: 'server_tool_use', id: 's', name: 'web_search', input: {} }),
  args(0, '{"query":"q"}'),
  close(0),
  open(1, { type: 'web_search_tool_result', tool_use_id: 's', content }),
  close(1),
];

itReads(anthropic, [
  [
    'supplies the start of a block',
    [start(), say(0, 'Hi'), ...end()],
    { text: 'Hi', codes: ['missing-start', 'missing-end'] },
  ],
  [
    'keeps an error in a 200 body as the one ending',
    [
      start(),
      ...text(0, 'Hal'),
      { type: 'error', error: { type: 'overloaded_error', message: 'Busy' } },
      { type: 'message_stop' },
    ],
    { text: 'Hal', outcomes: ['error'], error: { message: 'Busy', code: 'overloaded_error' } },
  ],
  ['does not take the stop reason for the end', [start(), ...text(0, 'Hi'), end()[0]], { outcome: 'truncated' }],
  [
    'never offers a call that was cut off',
    [start(), tool(0, 'c'), args(0, '{"path":"/tm')],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'nor one that the token limit cut',
    [start(), tool(0, 'c'), args(0, '{"a'), close(0), ...end('max_tokens')],
    { outcome: 'completed', stop: 'length', runnable: [] },
  ],
  [
    'keeps a second attempt apart',
    [start(), ...text(0, 'The ans'), start(undefined, { id: 'again' }), ...text(0, 'The answer'), ...end()],
    { parts: ['The ans', 'The answer'], outcomes: ['truncated', 'completed'] },
  ],
  [
    'reads a refusal with no block as completed',
    [start(), ...end('refusal')],
    { outcome: 'completed', stop: 'refusal' },
  ],
  [
    'reads content that is in a start event',
    [start(), open(0, { type: 'text', text: '42' }), close(0), ...end()],
    { text: '42' },
  ],
  [
    'reads a response that was not streamed',
    [{ type: 'message', role: 'assistant', content: [{ type: 'text', text: '42' }], stop_reason: 'end_turn' }],
    { text: '42', outcome: 'completed' },
  ],
  [
    'keeps blank deltas, and gives each block its own part',
    [start(), ...text(0, '', 'a', ' ', 'b'), tool(1, 'c'), close(1), ...text(2, 'c'), ...end('tool_use')],
    { parts: ['a b', 'c'], tools: [{ args: {} }], stop: 'tool-use' },
  ],
  [
    'carries signatures and redacted thinking',
    [start(), ...thinking, open(1, { type: 'redacted_thinking', data: 'R==' }), close(1), ...end()],
    { reasoning: 'Hm', signatures: ['S+/=', 'R=='] },
  ],
  [
    'routes parallel calls by index',
    [
      start(),
      tool(0, 'a'),
      tool(1, 'b'),
      args(0, '{"a"'),
      args(1, '{"b"'),
      args(0, ':1}'),
      args(1, ':2}'),
      close(0),
      close(1),
      ...end('tool_use'),
    ],
    { tools: [{ args: { a: 1 } }, { args: { b: 2 } }] },
  ],
  [
    'fails only the call whose arguments are not JSON',
    [start(), tool(0, 'c'), args(0, '{"re":"\\d"}'), close(0), ...text(1, 'On'), ...end('tool_use')],
    { text: 'On', codes: ['malformed-arguments'] },
  ],
  [
    "tells a provider tool's failure from its success",
    [start(), ...search({ type: 'web_search_tool_result_error' }), ...end()],
    { tools: [{ server: true, isError: true }] },
  ],
  [
    'lets running totals replace, and adds the cache',
    [start({ input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 1 }), ...end()],
    { usage: { input: 15, output: 7 } },
  ],
  [
    'passes over what is new',
    [
      start(),
      { type: 'ping' },
      { type: 'novel' },
      open(0, { type: 'novel' }),
      delta(0, { type: 'novel_delta' }),
      close(0),
      ...text(1, 'Hi'),
      ...end('novel'),
    ],
    { text: 'Hi', outcome: 'completed' },
  ],
  [
    'fails a message that broke its schema',
    [start(), ...text(0, '{"a":'), ...end('schema_enforcement_failed')],
    { outcomes: ['error'], error: { code: 'schema_enforcement_failed' }, usage: { input: 10, output: 7 } },
  ],
  ...[
    ['refusal', 'refusal'],
    ['server_timeout', 'length'],
  ].flatMap(([reason, stop]) => [
    [
      `never offers a call that ${reason} cut`,
      [start(), tool(0, 'c'), args(0, '{"a'), close(0), ...end(reason)],
      { stop, runnable: [] },
    ],
    [`nor one that ${reason} left open`, [start(), tool(0, 'c'), ...end(reason)], { stop, runnable: [] }],
  ]),
  [
    'keeps the input when the last report has only zeros for it',
    [
      start({ input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 1 }),
      ...end('end_turn', { input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 7 }),
    ],
    { usage: { input: 15, output: 7 } },
  ],
  [
    'lets the last report move all of the input to the cache',
    [start(), ...end('end_turn', { input_tokens: 0, cache_read_input_tokens: 12, output_tokens: 7 })],
    { usage: { input: 12, output: 7 } },
  ],
]);

describe('conformance', () =>
  itConforms(anthropic, {
    samples: [
      {
        events: [
          start(),
          ...thinking,
          ...text(1, 'Hel', 'lo'),
          tool(2, 'c'),
          args(2, '{}'),
          close(2),
          ...end('tool_use'),
        ],
        summary: { text: 'Hello' },
      },
    ],
  }));
