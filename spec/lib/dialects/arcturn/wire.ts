/** arcturn events, written by hand from the published page and not by our encoder. */
export const tokens = (inputTokens = 0, outputTokens = 0, more?) => ({
  inputTokens,
  outputTokens,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  ...more,
});
export const text = (text) => ({ type: 'text', text });
export const toolCall = (id, args = {}, more?) => ({ type: 'toolCall', id, name: 'look', arguments: args, ...more });
export const message = (content, more?) => ({
  role: 'assistant',
  content,
  model: 'tern-1',
  usage: tokens(),
  stopReason: 'endTurn',
  timestamp: 2,
  ...more,
});
export const stream = (type, fields?) => ({ type: 'messageStream', event: { type, ...fields } });
export const delta = (blockIndex, delta) => stream('textDelta', { blockIndex, delta });
export const runStart = (prompt = { role: 'user', content: [text('Hi')], timestamp: 1 }) => ({
  type: 'runStart',
  sessionId: 's-1',
  prompt,
});
export const runEnd = (reason = 'completed', errorMessage?) => ({
  type: 'runEnd',
  reason,
  ...(errorMessage && { errorMessage }),
});
export const toolStart = (toolCallId, input = {}) => ({ type: 'toolStart', toolCallId, toolName: 'look', input });
export const toolEnd = (toolCallId, more?) => ({
  type: 'toolEnd',
  toolCallId,
  result: {
    role: 'toolResult',
    toolCallId,
    toolName: 'look',
    content: [text('calm')],
    isError: false,
    timestamp: 3,
    ...more,
  },
});

function streamed(block, blockIndex) {
  const at = (type, fields?) => stream(type, { blockIndex, ...fields });
  const { type, ...call } = block;
  const rows = {
    text: () => [at('textStart'), at('textDelta', { delta: block.text })],
    thinking: () => [at('thinkingStart'), at('thinkingDelta', { delta: block.thinking })],
    toolCall: () => [
      at('toolCallStart', { id: call.id, name: call.name }),
      at('toolCallDelta', { argumentsDelta: JSON.stringify(call.arguments) }),
      at('toolCallEnd', call),
    ],
  };
  return rows[type] ? [...rows[type](), at('blockEnd')] : [];
}

/** One turn, whose message is streamed whole unless `deltas` says how. */
export function turn(
  final,
  { turnIndex = 0, deltas = final.content.flatMap(streamed), tools = [], kept = final } = {},
) {
  return [
    { type: 'turnStart', turnIndex },
    stream('start', { model: final.model }),
    ...deltas,
    stream('end', { message: final }),
    { type: 'messageEnd', message: kept },
    ...tools,
    { type: 'turnEnd', turnIndex, usage: final.usage },
  ];
}

export const run = (...turns) => [runStart(), ...turns.flat(), runEnd()];
export const calling = (calls, tools) => turn(message(calls, { stopReason: 'toolCalls' }), { tools });
export const answer = (words, turnIndex = 0) => turn(message([text(words)]), { turnIndex });

export const delegation = (agentId, events, resultText, isError = false) => [
  { type: 'subagentStart', agentId, task: 'Look' },
  ...events.map((event) => ({ type: 'subagentEvent', agentId, event })),
  { type: 'subagentEnd', agentId, resultText, isError },
];
