import { describe } from 'vitest';
import { openaiResponses } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';
import { itReads } from '../../../support/reading.js';

const on = (type, fields?) => ({ type: `response.${type}`, ...fields });
const created = on('created', { response: { model: 'gpt', status: 'in_progress' } });
const completed = (output = [], usage?) => on('completed', { response: { status: 'completed', output, usage } });
const added = (output_index, item) => on('output_item.added', { output_index, item });
const finished = (output_index, item) => on('output_item.done', { output_index, item });
const message = (text?) => ({ type: 'message', content: text === undefined ? [] : [{ type: 'output_text', text }] });
const say = (output_index, delta) =>
  on('output_text.delta', { output_index, content_index: 0, delta, item_id: `id of ${delta}` });
const call = (name, args = '') => ({
  type: 'function_call',
  id: `item_${name}`,
  call_id: `call_${name}`,
  name,
  arguments: args,
});
const args = (output_index, delta) => on('function_call_arguments.delta', { output_index, delta });
const thought = (text?) => ({ type: 'reasoning', content: text ? [{ type: 'reasoning_text', text }] : [] });
const everything = [thought('Hm'), message('Hi'), call('f', '{"a":1}'), call('g', '{"b":2}')];
const hello = [
  added(0, message()),
  say(0, 'Hel'),
  say(0, 'lo'),
  on('output_text.done', { output_index: 0, content_index: 0, text: 'Hello' }),
  finished(0, message('Hello')),
];

itReads(openaiResponses, [
  [
    'says text once that comes five times',
    [created, ...hello, completed([message('Hello')])],
    { parts: ['Hello'], outcomes: ['completed'] },
  ],
  [
    'keeps two messages that say the same',
    [created, finished(0, message('OK')), finished(1, message('OK')), completed([message('OK'), message('OK')])],
    { parts: ['OK', 'OK'] },
  ],
  ['reads an answer that is only in the last event', [created, completed([message('42')])], { text: '42' }],
  [
    'supplies the start of an item, and keeps blank deltas',
    [created, say(0, ''), say(0, 'a'), say(0, ' '), say(0, 'b'), completed()],
    { parts: ['a b'] },
  ],
  [
    'makes one failure of error and response.failed',
    [
      created,
      ...hello,
      { type: 'error', error: { message: 'Quota', code: 'quota' } },
      on('failed', { response: { status: 'failed' } }),
    ],
    { outcomes: ['error'], error: { message: 'Quota', code: 'quota' } },
  ],
  [
    'never offers a call that was cut off',
    [created, added(0, call('f')), args(0, '{"path":"/tm')],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'reads a cancelled response as aborted',
    [created, on('completed', { response: { status: 'cancelled' } })],
    { outcome: 'aborted' },
  ],
  [
    'reads the token limit as completed',
    [created, ...hello, on('incomplete', { response: { incomplete_details: { reason: 'max_output_tokens' } } })],
    { outcome: 'completed', stop: 'length' },
  ],
  [
    'keeps a second attempt apart',
    [created, say(0, 'The ans'), created, say(0, 'The answer'), completed()],
    { parts: ['The ans', 'The answer'], outcomes: ['truncated', 'completed'] },
  ],
  [
    'carries reasoning that is only encrypted',
    [created, finished(0, { type: 'reasoning', summary: [], encrypted_content: 'E+/=' }), completed()],
    { reasoning: '', signatures: ['E+/='] },
  ],
  [
    'routes parallel calls by position, and names them by call_id',
    [
      created,
      added(0, call('f')),
      added(1, call('g')),
      args(0, '{"a"'),
      args(1, '{"b"'),
      args(0, ':1}'),
      args(1, ':2}'),
      finished(0, call('f', '{"a":1}')),
      finished(1, call('g', '{"b":2}')),
      completed(),
    ],
    {
      tools: [
        { id: 'call_f', args: { a: 1 } },
        { id: 'call_g', args: { b: 2 } },
      ],
      stop: 'tool-use',
    },
  ],
  [
    'reads no arguments as none, and goes on past bad ones',
    [created, finished(0, call('f')), finished(1, call('g', '{"re":"\\d"}')), completed()],
    { tools: [{ args: {} }, { name: 'g' }], codes: ['malformed-arguments'] },
  ],
  [
    "reads a hosted tool's failure from its status",
    [created, finished(0, { type: 'web_search_call', id: 's', status: 'failed', action: { query: 'q' } }), completed()],
    { tools: [{ name: 'web_search', args: { query: 'q' }, server: true, isError: true }] },
  ],
  [
    'makes a call of a request for approval',
    [created, finished(0, { type: 'mcp_approval_request', id: 'a', name: 'pay', arguments: '{}' }), completed()],
    { tools: [{ name: 'pay', isError: null }], verdicts: [] },
  ],
  [
    'reads usage, and passes over what is new',
    [
      created,
      { type: 'keepalive' },
      on('novel'),
      finished(0, { type: 'novel' }),
      completed([], { input_tokens: 10, output_tokens: 7, input_tokens_details: { cached_tokens: 4 } }),
    ],
    { usage: { input: 10, output: 7 }, outcome: 'completed' },
  ],
  ...[undefined, 0].map((place) => [
    `keeps apart items that are all at index ${place}, and are finished together`,
    [
      created,
      added(place, thought()),
      on('reasoning_text.delta', { output_index: place, delta: 'Hm' }),
      added(place, message()),
      say(place, 'Hi'),
      added(place, call('f')),
      args(place, '{"a":'),
      added(place, call('g')),
      args(place, '{"b":2}'),
      { ...args(place, '1}'), item_id: 'item_f' },
      ...everything.map((item) => finished(place, item)),
      completed(everything),
    ],
    {
      reasoning: 'Hm',
      parts: ['Hi'],
      tools: [
        { name: 'f', args: { a: 1 } },
        { name: 'g', args: { b: 2 } },
      ],
      codes: [],
    },
  ]),
  [
    'reads each finished item that has no index',
    [
      created,
      ...[message('A'), message('B'), call('f'), call('g')].map((item) => finished(undefined, item)),
      completed(),
    ],
    { parts: ['A', 'B'], runnable: ['call_f', 'call_g'] },
  ],
  [
    'reads once an item that is finished twice',
    [created, ...[message('A'), message('A'), call('f'), call('f')].map((item) => finished(0, item)), completed()],
    { parts: ['A'], runnable: ['call_f'] },
  ],
  [
    'says text once whose deltas have the index of the reasoning',
    [
      created,
      added(0, thought()),
      on('reasoning_text.delta', { output_index: 0, delta: 'Hm' }),
      finished(0, thought('Hm')),
      say(0, 'Hi'),
      finished(0, message('Hi')),
      completed([thought('Hm'), message('Hi')]),
    ],
    { reasoning: 'Hm', text: 'Hi' },
  ],
  [
    'reads once an item that is finished at another index',
    [created, say(0, 'Hi'), added(1, call('f')), finished(2, message('Hi')), finished(3, call('f')), completed()],
    { text: 'Hi', runnable: ['call_f'] },
  ],
  [
    'finds the item of the last event that was not streamed',
    [created, finished(1, call('g')), completed([call('f'), call('g')])],
    { runnable: ['call_g', 'call_f'] },
  ],
  [
    'keeps a part that says what an earlier one did',
    [
      created,
      completed([{ type: 'message', content: ['No, no', 'no'].map((text) => ({ type: 'output_text', text })) }]),
    ],
    { parts: ['No, no', 'no'] },
  ],
  [
    'says reasoning once that is its own summary',
    [created, completed([{ ...thought('Hm'), summary: [{ type: 'summary_text', text: 'Hm' }] }])],
    { reasoning: 'Hm' },
  ],
  [
    'says text once whose deltas each have a content index',
    [created, say(0, 'Hel'), { ...say(0, 'lo'), content_index: 1 }, ...hello.slice(3), completed()],
    { text: 'Hello' },
  ],
  ...[
    ['a failure', 'failed', [call('f')]],
    ['the token limit', 'incomplete', [{ ...call('f', '{"a'), status: 'in_progress' }], 'max_output_tokens'],
    ['a filter', 'incomplete', [], 'content_filter'],
  ].map(([cause, type, output, reason]) => [
    `never offers a call that ${cause} cut`,
    [created, added(0, call('f')), on(type, { response: { output, incomplete_details: { reason } } })],
    { tools: [{ name: 'f' }], runnable: [] },
  ]),
  [
    'offers a call of free text that the response had moved on from',
    [
      created,
      on('incomplete', {
        response: {
          output: ['a', 'b'].map((call_id) => ({ type: 'custom_tool_call', call_id, name: 'f', input: 'x' })),
        },
      }),
    ],
    { runnable: ['a'] },
  ],
  [
    'gives no success to a hosted tool that a failure cut',
    [created, on('failed', { response: { output: [{ type: 'web_search_call', id: 's', status: 'searching' }] } })],
    { statuses: ['cancelled'] },
  ],
  [
    'adds reasoning that the total shows is counted apart',
    [
      created,
      completed([], {
        input_tokens: 10,
        output_tokens: 2,
        total_tokens: 17,
        output_tokens_details: { reasoning_tokens: 5 },
      }),
    ],
    { usage: { input: 10, output: 7 } },
  ],
]);

describe('conformance', () =>
  itConforms(openaiResponses, {
    samples: [
      {
        events: [created, ...hello, added(1, call('f')), args(1, '{}'), finished(1, call('f', '{}')), completed()],
        summary: { text: 'Hello' },
      },
    ],
  }));
