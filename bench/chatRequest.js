/** A prompt that both handlers take. */
export function chatRequest(threadId, url = 'http://127.0.0.1/') {
  const messages = [{ id: 'prompt', role: 'user', content: 'Go', parts: [{ type: 'text', text: 'Go' }] }];
  const body = JSON.stringify({ id: threadId, threadId, runId: 'run', messages, tools: [], context: [] });
  return new Request(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
}
