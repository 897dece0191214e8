import { describe } from 'vitest';
import { openaiChat } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';
import { done, itReads } from '../../../support/reading.js';

const chunk = (delta, finish_reason = null, more?) => ({
  id: 'r',
  model: 'gpt',
  choices: [{ index: 0, delta, finish_reason }],
  ...more,
});
const say = (content) => chunk({ content });
const finish = (reason = 'stop') => chunk({}, reason);
const piece = (index, text, id?, name?) => chunk({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
const usage = (fields) => ({ id: 'r', choices: [], usage: fields });

itReads(openaiChat, [
  [
    'waits for the usage that trails the finish reason',
    [say('Hi'), finish(), usage({ prompt_tokens: 10, completion_tokens: 7 }), done],
    { outcomes: ['completed'], usage: { input: 10, output: 7 } },
  ],
  ['takes [DONE] with no finish reason for a proper end', [say('Hi'), done], { outcome: 'completed', usage: null }],
  [
    'does not take it for one after an error that has its fields at the top',
    [say('Hi'), { type: 'error', message: 'Overloaded' }, done],
    { text: 'Hi', outcome: 'error' },
  ],
  [
    'takes an opening {} for a placeholder only when arguments follow it',
    [
      piece(0, '{}', 'a', 'read'),
      piece(0, '{"path":'),
      piece(0, '{}'),
      piece(0, '}'),
      piece(1, '{}', 'b', 'list'),
      finish('tool_calls'),
      done,
    ],
    {
      tools: [
        { id: 'a', args: { path: {} } },
        { id: 'b', args: {} },
      ],
      runnable: ['a', 'b'],
    },
  ],
  [
    'does not take the end of the input for one',
    [piece(0, '{"path":"/tm', 'c', 'read')],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'lets an error after the finish reason win',
    [say('Hi'), finish(), chunk({}, null, { error: { message: 'Quota', code: 429 } }), done],
    { text: 'Hi', outcomes: ['error'], error: { message: 'Quota', code: '429' } },
  ],
  [
    'keeps a second attempt apart',
    [
      chunk({ role: 'assistant' }),
      say('The ans'),
      { ...chunk({ role: 'assistant' }), id: 'again' },
      { ...chunk({ content: 'The answer' }, 'stop'), id: 'again' },
    ],
    { parts: ['The ans', 'The answer'] },
  ],
  ['decides the stop from the whole message', [piece(0, '{}', 'c', 'read'), finish('stop')], { stop: 'tool-use' }],
  [
    'keeps a stop for length though there are calls',
    [piece(0, '{}', 'a', 'read'), piece(1, '{"x', 'b', 'read'), finish('length')],
    { stop: 'length', runnable: ['a'] },
  ],
  [
    'counts a refusal as text',
    [chunk({ refusal: 'No.' }), finish()],
    { text: 'No.', stop: 'refusal', outcome: 'completed' },
  ],
  [
    'says reasoning once that comes in two fields, with its signature',
    [
      chunk({ reasoning: 'Hm', reasoning_details: [{ text: 'Hm' }] }),
      chunk({ reasoning_details: [{ signature: 'S+/=' }] }),
      say('Hi'),
      finish(),
    ],
    { reasoning: 'Hm', signatures: ['S+/='] },
  ],
  [
    "reads Mistral's parts",
    [
      say([
        { type: 'thinking', thinking: [{ text: 'Hm' }] },
        { type: 'text', text: 'Hi' },
      ]),
      finish(),
    ],
    { reasoning: 'Hm', text: 'Hi' },
  ],
  [
    'reads a response that was not streamed',
    [{ id: 'r', choices: [{ message: { content: '42' }, finish_reason: 'stop' }] }],
    { text: '42', outcome: 'completed' },
  ],
  [
    'does not switch parts for an empty delta',
    [say('a'), chunk({ content: null, reasoning_content: '' }), say(' '), say('b'), finish()],
    { parts: ['a b'] },
  ],
  [
    'puts text after a call in a part of its own',
    [say('A'), piece(0, '{}', 'c', 'read'), say('B'), finish()],
    { parts: ['A', 'B'] },
  ],
  [
    'routes parallel calls by index',
    [piece(0, '{"a"', 'a', 'f'), piece(1, '{"b"', 'b', 'g'), piece(0, ':1}'), piece(1, ':2}'), finish('tool_calls')],
    { tools: [{ args: { a: 1 } }, { args: { b: 2 } }] },
  ],
  [
    'tells apart two calls that both claim index 0',
    [piece(0, '{"a":1}', 'a', 'f'), piece(0, '{"b":2}', 'b', 'g'), finish('tool_calls')],
    { tools: [{ id: 'a' }, { id: 'b', args: { b: 2 } }] },
  ],
  [
    'takes an id that comes late, and ignores an empty one',
    [piece(0, '{"a"', undefined, 'f'), piece(0, ':', 'late'), piece(0, '1}', '', ''), finish('tool_calls')],
    { tools: [{ id: 'late', name: 'f', args: { a: 1 } }] },
  ],
  [
    'reads no arguments as none, and goes on past bad ones',
    [piece(0, '', 'a', 'f'), piece(1, '{"re":"\\d"}', 'b', 'g'), finish('tool_calls')],
    { tools: [{ args: {} }, { id: 'b' }], codes: ['malformed-arguments'] },
  ],
  [
    'adds reasoning that the total shows is counted apart',
    [
      finish(),
      usage({
        prompt_tokens: 10,
        completion_tokens: 2,
        total_tokens: 17,
        completion_tokens_details: { reasoning_tokens: 5 },
      }),
    ],
    { usage: { input: 10, output: 7 } },
  ],
  [
    "passes over Azure's filter report",
    [{ id: '', model: '', choices: [], prompt_filter_results: [] }, say('Hi'), finish()],
    { text: 'Hi', outcomes: ['completed'] },
  ],
  ...[
    ['abort', 'aborted'],
    ['network_error', 'error'],
    ['insufficient_system_resource', 'error'],
  ].map(([reason, outcome]) => [
    `does not take the finish reason ${reason} for a success`,
    [piece(0, '{"a', 'c', 'f'), finish(reason), usage({ prompt_tokens: 3 }), done],
    { outcomes: [outcome], runnable: [], usage: { input: 3 } },
  ]),
  [
    'takes the message of an error that follows its finish reason',
    [say('Hi'), finish('error'), { error: { message: 'Quota' } }, done],
    { outcomes: ['error'], error: { message: 'Quota' } },
  ],
  ...[
    ['max_tokens', 'length'],
    ['MAX_TOKENS', 'length'],
    ['sensitive', 'refusal'],
  ].map(([reason, stop]) => [
    `never offers a call that ${reason} cut`,
    [piece(0, '{"a', 'c', 'f'), finish(reason)],
    { outcome: 'completed', stop, runnable: [] },
  ]),
  ['nor one that [DONE] cut', [piece(0, '', 'a', 'f'), piece(1, '{"a', 'b', 'f'), done], { runnable: ['a'] }],
  [
    'waits for arguments that trail a finish reason',
    [piece(0, '', 'c', 'f'), finish(), piece(0, '{"a"'), finish(), piece(0, ':1}'), finish('tool_calls'), done],
    { tools: [{ id: 'c', args: { a: 1 } }], stop: 'tool-use', codes: [] },
  ],
  [
    'reads calls that each have a finish reason',
    [piece(0, '{"a":1}', 'a', 'f'), finish('tool_calls'), piece(0, '{"a":1}', 'b', 'f'), finish('tool_calls')],
    { runnable: ['a', 'b'] },
  ],
  ...[
    ['its arguments', [piece(0, '{"a": 1}'), finish()]],
    ['all of it', [piece(0, '{"a":1}', 'c', 'f'), finish()]],
    ['all of it, after the finish reason', [finish(), piece(0, '{"a":1}', 'c', 'f')]],
    ['an empty fragment, after the finish reason', [finish(), piece(0, '')]],
  ].map(([what, again]) => [
    `makes one call of one that is followed by ${what}`,
    [piece(0, '{"a"', 'c', 'f'), piece(0, ':1}'), ...again, done],
    { tools: [{ id: 'c', args: { a: 1 } }] },
  ]),
  [
    'keeps two calls that are alike and have no ids',
    [piece(0, '{}', '', 'f'), piece(0, '{}', '', 'f'), finish()],
    { tools: [{ name: 'f' }, { name: 'f' }] },
  ],
  [
    'makes no call of an empty fragment',
    [say('a'), piece(0, '', '', ''), say('b'), finish()],
    { parts: ['ab'], tools: [], stop: 'end' },
  ],
  [
    'reads reasoning and refusal parts',
    [
      say([{ type: 'reasoning', summary: [{ type: 'summary_text', text: 'H', signature: '' }] }]),
      say([{ type: 'reasoning', text: 'm' }]),
      say([{ type: 'reasoning', summary: [{ text: '', signature: 'S' }] }]),
      say([{ type: 'refusal', refusal: 'No.' }]),
      finish(),
    ],
    { reasoning: 'Hm', text: 'No.', signatures: ['S'], stop: 'refusal' },
  ],
  [
    'reads reasoning that is an object',
    [chunk({ reasoning_content: { text: 'Hm' } }), chunk({ reasoning_content: { signature: 'S' } }), finish()],
    { reasoning: 'Hm', signatures: ['S'] },
  ],
  [
    'reads a message that has an empty delta beside it',
    [{ choices: [{ delta: { content: '' }, message: { content: '42' }, finish_reason: 'stop' }] }],
    { text: '42' },
  ],
  [
    'does not repeat the deltas from such a message',
    [say('42'), ...[1, 2].map(() => ({ choices: [{ delta: {}, message: { content: '42' }, finish_reason: 'stop' }] }))],
    { text: '42' },
  ],
  [
    'keeps the usage when an empty report follows',
    [finish(), usage({ prompt_tokens: 10, completion_tokens: 7 }), usage({ prompt_tokens: 0 }), done],
    { usage: { input: 10, output: 7 } },
  ],
]);

describe('conformance', () =>
  itConforms(openaiChat, {
    samples: [
      {
        events: [
          chunk({ reasoning_content: 'Hm' }),
          say('Hel'),
          say('lo'),
          piece(0, '{"a"', 'c', 'f'),
          piece(0, ':1}'),
          finish('tool_calls'),
        ],
        summary: { text: 'Hello' },
      },
    ],
  }));
