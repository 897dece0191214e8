import { describe } from 'vitest';
import { codex } from '../../../../lib/dialects/index.js';
import { itConforms } from '../../../support/properties.js';
import { itReads } from '../../../support/reading.js';

const opening = [{ type: 'thread.started', thread_id: 't' }, { type: 'turn.started' }];
const item = (phase, type, id, fields) => ({ type: `item.${phase}`, item: { type, id, ...fields } });
const say = (id, text, phase = 'completed') => item(phase, 'agent_message', id, { text });
const command = (phase, status, aggregated_output = '', id = 'c') =>
  item(phase, 'command_execution', id, { command: 'ls', status, aggregated_output });
const completed = (input_tokens = 10, output_tokens = 7) => ({
  type: 'turn.completed',
  usage: { input_tokens, output_tokens, cached_input_tokens: 4 },
});

itReads(codex, [
  [
    'reads an item that only completes',
    [...opening, say('a', 'OK'), say('b', 'OK'), completed()],
    { parts: ['OK', 'OK'], usage: { input: 10, output: 7 } },
  ],
  [
    'adds only what is new in a growing item',
    [...opening, say('a', 'a', 'started'), say('a', 'ab', 'updated'), say('a', 'abc'), completed()],
    { parts: ['abc'] },
  ],
  [
    "does the same for a command's output",
    [
      ...opening,
      command('started', 'in_progress'),
      command('updated', 'in_progress', 'a'),
      command('updated', 'in_progress', 'ab'),
      command('completed', 'completed', 'ab'),
      completed(),
    ],
    { progress: ['a', 'b'], statuses: ['succeeded'] },
  ],
  [
    'does not take an error event for the end',
    [...opening, { type: 'error', message: 'Reconnecting' }, say('a', 'Hi'), completed()],
    { outcomes: ['completed'] },
  ],
  [
    'fails only at turn.failed',
    [
      ...opening,
      say('a', 'Hal'),
      { type: 'error', message: 'Quota' },
      { type: 'turn.failed', error: { message: 'Quota' } },
    ],
    { text: 'Hal', outcomes: ['error'], error: { message: 'Quota' } },
  ],
  [
    'is truncated when the output just stops',
    [...opening, command('started', 'in_progress')],
    { outcome: 'truncated', tools: [{ isError: null }] },
  ],
  [
    'judges a tool by its status',
    [
      ...opening,
      item('completed', 'mcp_tool_call', 'm', {
        server: 's',
        tool: 'f',
        arguments: null,
        error: null,
        status: 'failed',
      }),
      command('completed', 'declined'),
      completed(),
    ],
    { statuses: ['failed', 'denied'], tools: [{ name: 'f', args: {} }, { args: { command: 'ls' } }] },
  ],
  [
    'keeps parallel commands apart',
    [
      ...opening,
      command('started', 'in_progress', '', 'a'),
      command('started', 'in_progress', '', 'b'),
      command('completed', 'failed', '', 'b'),
      command('completed', 'completed', '', 'a'),
      completed(),
    ],
    {
      tools: [
        { id: 'a', isError: false },
        { id: 'b', isError: true },
      ],
    },
  ],
  [
    "lets the thread's running total replace the last",
    [...opening, completed(), opening[1], say('a', 'Hi'), completed(25, 9)],
    { usage: { input: 25, output: 9 } },
  ],
  [
    'passes over what is new',
    [...opening, { type: 'novel' }, item('completed', 'novel', 'n'), say('a', 'Hi'), completed()],
    { text: 'Hi', outcomes: ['completed'] },
  ],
]);

describe('conformance', () =>
  itConforms(codex, {
    samples: [
      {
        events: [
          ...opening,
          command('started', 'in_progress'),
          command('completed', 'completed', 'a'),
          say('a', 'Hello'),
          completed(),
        ],
        summary: { text: 'Hello' },
      },
    ],
  }));
