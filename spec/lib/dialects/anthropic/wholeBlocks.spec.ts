import { describe } from 'vitest';
import { anthropic } from '../../../../lib/dialects/index.js';
import { itReads } from '../../../support/reading.js';

const usage = { input_tokens: 1, output_tokens: 1 };
const message = (block, ...deltas) => [
  { type: 'message_start', message: { id: 'm', role: 'assistant', content: [], usage } },
  { type: 'content_block_start', index: 0, content_block: block },
  ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
  { type: 'message_stop' },
];
const tool = { type: 'tool_use', id: 'c', name: 'ls', input: { path: 'a' } };
const thinking = { type: 'thinking', thinking: 'Hm', signature: 's' };

describe('a block whose start has its content', () =>
  itReads(anthropic, [
    ['gives its arguments', message(tool), { tools: [{ args: { path: 'a' } }] }],
    [
      'gives way to arguments that stream',
      message(tool, { type: 'input_json_delta', partial_json: '{"path":"b"}' }),
      { tools: [{ args: { path: 'b' } }] },
    ],
    [
      'gives its reasoning, and a repeated signature once',
      message(thinking, { type: 'signature_delta', signature: 's' }),
      { text: '', reasoning: 'Hm', signatures: ['s'] },
    ],
  ]));
