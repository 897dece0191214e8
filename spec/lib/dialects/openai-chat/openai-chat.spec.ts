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
