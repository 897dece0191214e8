/** makaio messages, written by hand from the published page and not by our encoder. */
export const ids = { agentId: 'a1', adapterId: 'ad1', adapterName: 'acme', adapterSessionId: 'as1', sessionId: 's-1' };

/** The messages of one agent about one user message. */
export function about(messageId, agentId = ids.agentId) {
  const on = (subject, fields?) => ({
    subject: `agent.${subject}`,
    payload: { ...ids, agentId, messageId, ...fields },
  });
  const content = {
    role: 'user',
    blocks: [{ type: 'text', content: `Ask ${messageId}` }],
    message: `Ask ${messageId}`,
  };
  const sent = (deliveryMode = 'enqueue') => on('user_message.sent', { content, deliveryMode });
  const opens = (fields?) => [on('user_message.acknowledged', fields), on('turn.started', { content, ...fields })];
  const closes = (outcome = 'completed', fields?) => [
    on('turn.completed', { outcome, ...fields }),
    on('user_message.completed', { outcome }),
    on('complete', { outcome, ...fields }),
  ];
  return {
    on,
    sent,
    opens,
    closes,
    delta: (text) => on('message_delta', { text }),
    tool: (subject, fields?) => on(subject, { toolCallId: 'c1', toolName: 'look', ...fields }),
    dropped: (outcome, fields?) => [on('user_message.completed', { outcome, ...fields }), on('complete', { outcome })],
    turn: (body, ...ending) => [sent(), ...opens(), ...body, ...closes(...ending)],
    usage: (provider, inputTokens, inputCachedTokens, outputTokens) => {
      const totalTokens = inputTokens + outputTokens;
      const billing = { totalTokens, costUnits: totalTokens, costUnitType: 'tokens' };
      return on('usage', {
        provider,
        model: 'tern-1',
        inputTokens,
        inputCachedTokens,
        outputTokens,
        reasoningTokens: 0,
        ...billing,
      });
    },
  };
}
