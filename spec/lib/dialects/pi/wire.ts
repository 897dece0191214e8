/** pi events, written by hand from the published page and not by our encoder. */
const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
export const tokens = (input = 0, output = 0, cacheRead = 0) => ({
  ...free,
  input,
  output,
  cacheRead,
  totalTokens: input + output + cacheRead,
  cost: { ...free, total: 0 },
});
export const text = (text) => ({ type: 'text', text });
export const toolCall = (id, args = {}, more?) => ({ type: 'toolCall', id, name: 'look', arguments: args, ...more });
export const user = (words = 'Hi') => ({ role: 'user', content: [text(words)], timestamp: 1 });
export const assistant = (content, more?) => ({
  role: 'assistant',
  content,
  api: 'acme-chat',
  provider: 'acme',
  model: 'tern-1',
  usage: tokens(),
  stopReason: 'stop',
  timestamp: 2,
  ...more,
});
export const calling = (...content) => assistant(content, { stopReason: 'toolUse' });
export const toolResult = (toolCallId, words = 'calm', isError = false) => ({
  role: 'toolResult',
  toolCallId,
  toolName: 'look',
  content: [text(words)],
  isError,
  timestamp: 3,
});

export const update = (type, contentIndex, fields?) => ({
  type: 'message_update',
  assistantMessageEvent: { type, contentIndex, ...fields },
});
export const deltas = (contentIndex, ...pieces) => [
  update('text_start', contentIndex),
  ...pieces.map((delta) => update('text_delta', contentIndex, { delta })),
];

/** A message's start, its updates and its end. */
export function said(message, ...updates) {
  const draft = message.role === 'assistant' ? assistant([], { stopReason: 'pending' }) : message;
  return [{ type: 'message_start', message: draft }, ...updates.flat(), { type: 'message_end', message }];
}

export function executed(result, ...partials) {
  const { toolCallId, toolName, content, isError } = result;
  const call = { toolCallId, toolName };
  return [
    { type: 'tool_execution_start', ...call, args: {} },
    ...partials.map((output) => ({
      type: 'tool_execution_update',
      ...call,
      args: {},
      partialResult: { content: [text(output)] },
    })),
    { type: 'tool_execution_end', ...call, result: { content }, isError },
    ...said(result),
  ];
}

/** The markers of the full shape, around turns of the five-event one. */
export function attempt(turns, more?) {
  const messagesOf = (events) => events.filter(({ type }) => type === 'message_end').map(({ message }) => message);
  const marked = turns.flatMap((turn) => {
    const withRole = (role) => messagesOf(turn).filter((message) => message.role === role);
    return [
      { type: 'turn_start' },
      ...turn,
      { type: 'turn_end', message: withRole('assistant')[0], toolResults: withRole('toolResult') },
    ];
  });
  return [{ type: 'agent_start' }, ...marked, { type: 'agent_end', messages: messagesOf(turns.flat()), ...more }];
}
