// The bodies that the contenders read, written here from the protocols, and the answer that each must find in them.
const words = ['The ', 'quick ', 'b', 'rown ', 'fox', ', ', '"jumps" ', 'over', '.\n', 'é '];
const deltas = (count) => Array.from({ length: count }, (_, index) => words[(index * 7) % words.length]);
const data = (event) => `data: ${JSON.stringify(event)}\n\n`;
const named = (event) => `event: ${event.type}\n${data(event)}`;
const done = 'data: [DONE]\n\n';

function anthropicFrames(block, pieces, stop) {
  const usage = { input_tokens: 10, output_tokens: 1 };
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'claude', content: [], usage };
  return [
    { type: 'message_start', message: { ...message, stop_reason: null, stop_sequence: null } },
    { type: 'content_block_start', index: 0, content_block: block },
    ...pieces.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stop, stop_sequence: null }, usage: { output_tokens: 99 } },
    { type: 'message_stop' },
  ].map(named);
}

const text = (frames) => (count) => ({ frames: frames(deltas(count)), expected: deltas(count).join('') });

/** Always 1 MB, in pieces of 16 bytes. */
const toolArguments = (make) => () => {
  const expected = JSON.stringify(make());
  const pieces = expected.match(/.{1,16}/gs).map((json) => ({ type: 'input_json_delta', partial_json: json }));
  return {
    expected,
    frames: anthropicFrames({ type: 'tool_use', id: 'call', name: 'write', input: {} }, pieces, 'tool_use'),
  };
};

export const streams = {
  anthropic: text((pieces) =>
    anthropicFrames(
      { type: 'text', text: '' },
      pieces.map((text) => ({ type: 'text_delta', text })),
      'end_turn',
    ),
  ),
  openai: text((pieces) => {
    const head = {
      id: 'chatcmpl-1',
      object: 'chat.completion.chunk',
      created: 1,
      model: 'gpt',
      system_fingerprint: 'fp',
    };
    const chunk = (delta, stop = null) =>
      data({ ...head, choices: [{ index: 0, delta, logprobs: null, finish_reason: stop }] });
    return [
      chunk({ role: 'assistant', content: '' }),
      ...pieces.map((content) => chunk({ content })),
      chunk({}, 'stop'),
      done,
    ];
  }),
  aiSdk: text((pieces) => [
    ...[
      { type: 'start' },
      { type: 'start-step' },
      { type: 'text-start', id: '0' },
      ...pieces.map((delta) => ({ type: 'text-delta', id: '0', delta })),
      { type: 'text-end', id: '0' },
      { type: 'finish-step' },
      { type: 'finish' },
    ].map(data),
    done,
  ]),
  agUi: text((pieces) =>
    [
      { type: 'RUN_STARTED', threadId: 't', runId: 'r' },
      { type: 'TEXT_MESSAGE_START', messageId: 'm', role: 'assistant' },
      ...pieces.map((delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'm', delta })),
      { type: 'TEXT_MESSAGE_END', messageId: 'm' },
      { type: 'RUN_FINISHED', threadId: 't', runId: 'r' },
    ].map(data),
  ),
  longString: toolArguments(() => ({ path: 'a.js', content: 'const line = "of a file";\n'.repeat(34_500) })),
  longArray: toolArguments(() => ({
    rows: Array.from({ length: 26_300 }, (_, id) => ({ id, name: `row ${id}`, ok: true })),
  })),
};

/** A `fetch` that answers from memory, in chunks of 64 KB or of one event. */
export function fetchOf(frames, chunking) {
  const whole = Buffer.from(frames.join(''));
  const size = 64 * 1024;
  const chunks =
    chunking === 'event'
      ? frames.map((frame) => new TextEncoder().encode(frame))
      : Array.from(
          { length: Math.ceil(whole.length / size) },
          (_, at) => new Uint8Array(whole.subarray(at * size, (at + 1) * size)),
        );
  return async () => {
    let next = 0;
    const pull = (output) => (next < chunks.length ? output.enqueue(chunks[next++]) : output.close());
    return new Response(new ReadableStream({ pull }), { headers: { 'content-type': 'text/event-stream' } });
  };
}
