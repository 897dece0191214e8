// One answer in each dialect that cannot be written: reasoning, text, a call in pieces and usage.
const words = ['Hel', 'lo'];
const pieces = ['{"command"', ':"ls"}'];
const usage = { input_tokens: 9, output_tokens: 4 };

const blocks = [
  { type: 'thinking', thinking: 'Hm', signature: 'S' },
  { type: 'text', text: 'Hello' },
  { type: 'tool_use', id: 'c', name: 'run', input: { command: 'ls' } },
];
const block = (index, emptied, deltas) => [
  { type: 'content_block_start', index, content_block: { ...blocks[index], ...emptied } },
  ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
  { type: 'content_block_stop', index },
];
const anthropic = [
  { type: 'message_start', message: { id: 'm', model: 'claude', content: [], usage: { ...usage, output_tokens: 1 } } },
  ...block(0, { thinking: '', signature: '' }, [
    { type: 'thinking_delta', thinking: 'Hm' },
    { type: 'signature_delta', signature: 'S' },
  ]),
  ...block(
    1,
    { text: '' },
    words.map((text) => ({ type: 'text_delta', text })),
  ),
  ...block(
    2,
    { input: {} },
    pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ),
  { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage },
  { type: 'message_stop' },
];

const claudeCode = [
  { type: 'system', subtype: 'init', session_id: 's' },
  ...anthropic.flatMap((event) => [
    ...(event.type === 'content_block_stop'
      ? [{ type: 'assistant', message: { id: 'm', content: [blocks[event.index]] } }]
      : []),
    { type: 'stream_event', event },
  ]),
  {
    type: 'control_request',
    request_id: 'q',
    request: { subtype: 'can_use_tool', tool_name: 'run', input: {}, tool_use_id: 'c' },
  },
  { type: 'assistant', parent_tool_use_id: 'c', message: { id: 'n', content: [{ type: 'text', text: 'Aside' }] } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'c', content: 'a.txt' }] } },
  { type: 'result', subtype: 'success', result: 'Hello', usage, total_cost_usd: 0.5 },
];

const chunk = (delta, finish_reason = null) => ({
  id: 'r',
  model: 'gpt',
  choices: [{ index: 0, delta, finish_reason }],
});
const openaiChat = [
  chunk({ role: 'assistant', reasoning_details: [{ text: 'Hm', signature: 'S' }] }),
  ...words.map((content) => chunk({ content })),
  chunk({ tool_calls: [{ index: 0, id: 'c', function: { name: 'run', arguments: '' } }] }),
  ...pieces.map((text) => chunk({ tool_calls: [{ index: 0, function: { arguments: text } }] })),
  chunk({}, 'tool_calls'),
  { id: 'r', choices: [], usage: { prompt_tokens: 9, completion_tokens: 4, total_tokens: 13 } },
];

const output = [
  { type: 'reasoning', id: 'a', summary: [{ type: 'summary_text', text: 'Hm' }], encrypted_content: 'S' },
  { type: 'message', id: 'b', content: [{ type: 'output_text', text: 'Hello' }] },
  { type: 'function_call', id: 'f', call_id: 'c', name: 'run', arguments: pieces.join('') },
];
function item(output_index, emptied, channel, deltas, whole) {
  const place = { output_index, item_id: output[output_index].id };
  return [
    { type: 'response.output_item.added', output_index, item: { ...output[output_index], ...emptied } },
    ...deltas.map((delta) => ({ type: `response.${channel}.delta`, ...place, delta })),
    { type: `response.${channel}.done`, ...place, [whole]: deltas.join('') },
    { type: 'response.output_item.done', output_index, item: output[output_index] },
  ];
}
const openaiResponses = [
  { type: 'response.created', response: { model: 'gpt', status: 'in_progress' } },
  ...item(0, { summary: [] }, 'reasoning_summary_text', ['Hm'], 'text'),
  ...item(1, { content: [] }, 'output_text', words, 'text'),
  ...item(2, { arguments: '' }, 'function_call_arguments', pieces, 'arguments'),
  { type: 'response.completed', response: { status: 'completed', output, usage } },
];

const part = (fields, more?) => ({ responseId: 'r', candidates: [{ content: { parts: [fields] }, ...more }] });
const gemini = [
  part({ text: 'Hm', thought: true }),
  ...words.map((text) => part({ text })),
  part({ functionCall: { id: 'c', name: 'run', willContinue: true }, thoughtSignature: 'S' }),
  ...['l', 's'].map((stringValue) =>
    part({ functionCall: { partialArgs: [{ jsonPath: '$.command', stringValue }], willContinue: true } }),
  ),
  {
    ...part({ functionCall: {} }, { finishReason: 'STOP' }),
    usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 3, thoughtsTokenCount: 1 },
  },
];

const command = (status, aggregated_output) => ({
  type: 'command_execution',
  id: 'c',
  command: 'ls',
  status,
  aggregated_output,
});
const codex = [
  { type: 'thread.started', thread_id: 't' },
  { type: 'turn.started' },
  { type: 'item.completed', item: { type: 'reasoning', id: 'a', text: 'Hm' } },
  { type: 'item.started', item: command('in_progress', '') },
  { type: 'item.updated', item: command('in_progress', 'a') },
  { type: 'item.completed', item: command('completed', 'a.txt') },
  { type: 'item.started', item: { type: 'agent_message', id: 'b', text: 'Hel' } },
  { type: 'item.completed', item: { type: 'agent_message', id: 'b', text: 'Hello' } },
  { type: 'turn.completed', usage },
];

export const providerStreams = {
  anthropic,
  'claude-code': claudeCode,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
  codex,
};
