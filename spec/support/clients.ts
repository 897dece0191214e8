// The protocols' own clients, each given a stream of ours. A client returns the blocks that it built, in order.
import { HttpAgent } from '@ag-ui/client';
import * as acp from '@agentclientprotocol/sdk';
import { DefaultChatTransport, readUIMessageStream } from 'ai';
import { expect, vi } from 'vitest';
import { EventWriter } from '../../lib/wire/eventWriter.js';

export function framed(dialect, events) {
  const writer = new EventWriter(dialect.framing);
  for (const event of events) writer.push(event);
  writer.end();
  let text = '';
  for (let more = writer.take(); more !== ''; more = writer.take()) text += more;
  return text;
}

const answering = (body) => async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } });

/** The clients say on the console what they drop or strip. */
async function quietly(action) {
  const spies = ['warn', 'error'].map((level) => vi.spyOn(console, level).mockImplementation(() => {}));
  try {
    const result = await action();
    expect(spies.flatMap(({ mock }) => mock.calls)).toEqual([]);
    return result;
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

export const agUiClient = (dialect, events) =>
  quietly(async () => {
    const agent = new HttpAgent({ url: 'http://127.0.0.1/', fetch: answering(framed(dialect, events)) });
    const errors = [];
    let heard = 0;
    await agent.runAgent(
      {},
      { onEvent: () => void heard++, onRunErrorEvent: ({ event }) => void errors.push(event.message) },
    );
    expect(heard, 'events that reached the subscriber').toBe(events.length);
    const blocks = agent.messages
      .filter(({ subagentRunId, role }) => !subagentRunId && (role === 'assistant' || role === 'reasoning'))
      .flatMap(({ role, content = '', toolCalls = [] }) => [
        { kind: role === 'assistant' ? 'text' : 'reasoning', text: content },
        ...toolCalls.map((call) => ({ kind: 'call', name: call.function.name, input: call.function.arguments })),
      ]);
    return { blocks, errors, messages: agent.messages, state: agent.state };
  });

export const aiSdkClient = (dialect, events) =>
  quietly(async () => {
    const transport = new DefaultChatTransport({ fetch: answering(framed(dialect, events)) });
    const stream = await transport.sendMessages({ chatId: 'chat', messages: [], trigger: 'submit-message' });
    const errors = [];
    const messages = new Map();
    for await (const message of readUIMessageStream({ stream, onError: (error) => errors.push(error.message) })) {
      messages.set(message.id, message);
    }
    const stated = events.filter(({ type }) => type === 'error').map(({ errorText }) => errorText);
    expect(errors, 'errors other than those in the stream').toEqual(stated);
    const parts = [...messages.values()].flatMap((message) => message.parts);
    const blocks = parts.flatMap(({ type, text, toolName = type.slice('tool-'.length), toolCallId, input }) => {
      if (toolCallId !== undefined) return { kind: 'call', name: toolName, args: input };
      return type === 'text' || type === 'reasoning' ? { kind: type, text } : [];
    });
    return { blocks, errors, parts, messages: [...messages.values()] };
  });

/** The client sends a prompt for each turn, and is answered with that turn's lines. */
export const acpClient = (_dialect, events) =>
  quietly(async () => {
    const isAnswer = ({ result, error }) => result?.stopReason || (error && error.code !== -32601);
    const lines = events.filter((event) => event.method || isAnswer(event));
    const sent = lines.filter(({ method }) => method).map(({ params }) => params);
    const received = [];
    const errors = [];
    const [toAgent, toClient] = [new TransformStream(), new TransformStream()];
    const writer = toClient.writable.getWriter();
    const write = (line) => writer.write(new TextEncoder().encode(`${JSON.stringify(line)}\n`));
    const turns = lines.filter(isAnswer).length;
    let answered = 0;

    const respond = async (request) => {
      if (request.method !== 'session/prompt') return;
      answered++;
      for (let line = lines.shift(); line; line = lines.shift()) {
        await write(isAnswer(line) ? { ...line, id: request.id } : line);
        if (isAnswer(line) && answered < turns) return;
      }
    };
    void toAgent.readable
      .pipeTo(new WritableStream({ write: (bytes) => void respond(JSON.parse(Buffer.from(bytes))) }))
      .catch(() => {});

    await acp
      .client({ name: 'judge' })
      .onNotification(acp.methods.client.session.update, ({ params }) => void received.push(params))
      .onRequest(acp.methods.client.session.requestPermission, ({ params }) => {
        received.push(params);
        return { outcome: { outcome: 'cancelled' } };
      })
      .connectWith(acp.ndJsonStream(toAgent.writable, toClient.readable), async (agent) => {
        for (let turn = 0; turn < turns; turn++) {
          const prompt = agent.request(acp.methods.agent.session.prompt, { sessionId: 'session', prompt: [] });
          await prompt.catch((error) => errors.push(error.message));
        }
        await vi.waitFor(() => expect(received).toHaveLength(sent.length), { interval: 1 });
      });
    expect(received, 'what reached the handlers').toEqual(sent);
    return { blocks: foldUpdates(received.flatMap(({ update }) => update ?? [])), errors };
  });

/** The SDK builds no messages, so this folds updates as the protocol says an editor does. */
function foldUpdates(updates) {
  const kinds = { agent_message_chunk: 'text', agent_thought_chunk: 'reasoning' };
  const blocks = [];
  const known = new Map();
  for (const { sessionUpdate, content, messageId, toolCallId, name, title, rawInput } of updates) {
    const kind = kinds[sessionUpdate];
    if (kind && content.type === 'text') {
      const last = blocks.at(-1);
      const block = messageId ? known.get(kind + messageId) : last?.kind === kind && last;
      if (block) block.text += content.text;
      else known.set(kind + messageId, blocks[blocks.push({ kind, text: content.text }) - 1]);
    }
    if (sessionUpdate === 'tool_call')
      known.set(toolCallId, blocks[blocks.push({ kind: 'call', name: name ?? title, args: {} }) - 1]);
    if (rawInput !== undefined) known.get(toolCallId).args = rawInput;
  }
  return blocks;
}
