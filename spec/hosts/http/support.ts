import { HttpAgent } from '@ag-ui/client';
import { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from 'ai';
import { of } from 'rxjs';
import { onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { agUiHandler, aiSdkHandler, createThreads } from '../../../hosts/http/index.js';
import { createReactSession, fromPiAgent, scriptedModel } from '../../../hosts/index.js';
import { piAgent } from '../bridges/support/frameworks.js';
import { chunksOf, createWorld } from '../bridges/support/world.js';

/** The real pi Agent and the ReAct session, over one world. */
export const agents = {
  pi: (world) => fromPiAgent(piAgent(world), { needsApproval: ({ name }) => name === 'rm' }),
  react(world, history?) {
    const model = scriptedModel(({ messages }) => {
      const prompt = messages.findLastIndex(({ role }) => role === 'user');
      const step = messages.slice(prompt).filter(({ role }) => role === 'assistant').length;
      const { thinking, text, calls, error, stalls } = world.repliesTo(messages[prompt].text)[step];
      return { think: chunksOf(thinking), say: chunksOf(text), calls, error, hang: stalls };
    });
    const tools = ['ls', 'rm', 'crash', 'sleep'].map((name) => ({
      name,
      description: name,
      parameters: z.object({ path: z.string() }),
      parallelSafe: true,
      needsApproval: name === 'rm',
      execute: (args, { signal }) => world.execute(name, args, signal),
    }));
    return createReactSession({ model, tools, history });
  },
};

/** An agent that answers every prompt with these events. */
export const saying = (...events) => ({
  run: () =>
    of(
      ...[{ type: 'run.start' }, ...events, { type: 'run.end', outcome: 'completed' }].map((event) => ({
        run: 'r',
        ...event,
      })),
    ),
});

const identify = (request) => request.headers.get('x-user');
export const handlers = { 'ag-ui': agUiHandler, 'ai-sdk': aiSdkHandler };

/** One handler, and a `fetch` that goes straight to it as `ann`. */
export function served(protocol, options?, handlerOptions?) {
  const world = createWorld();
  const errors = [];
  const threads = createThreads({
    agent: () => agents.react(world),
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(() => threads.close());
  const handler = handlers[protocol](threads, { identify, ...handlerOptions });
  const fetchAs = (user) => (url, init?) => {
    const request = new Request(url, init);
    request.headers.set('x-user', user);
    return handler(request);
  };
  return { world, errors, threads, handler, fetch: fetchAs('ann'), fetchAs };
}

class Chat extends AbstractChat {
  constructor(options) {
    const state = {
      status: 'ready',
      messages: [],
      pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
      snapshot: structuredClone,
    };
    super({ ...options, state });
  }
}

/** Adjacent text is joined, since the clients differ in where they cut it. */
function lines(entries) {
  const all = [];
  for (const [kind, text] of entries.filter(([, text]) => text !== '')) {
    all.push(kind === 'text' && all.at(-1)?.startsWith('text: ') ? all.pop() + text : `${kind}: ${text}`);
  }
  return all;
}

/** Each protocol's own client behind one face. `said` is its conversation, a line for each block. */
export const clients = {
  'ag-ui'({ fetch, url = 'http://127.0.0.1/chat', threadId = 'one' }) {
    const agent = new HttpAgent({ url, threadId, fetch });
    const errors = [];
    const run = (input?) => agent.runAgent(input, { onRunErrorEvent: ({ event }) => void errors.push(event.message) });
    let last: object | undefined;
    return {
      errors,
      agent,
      send(content) {
        agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
        last = undefined;
        return run();
      },
      questions: () => agent.pendingInterrupts.map(({ id }) => id),
      answer(verdicts) {
        const resume = agent.pendingInterrupts.map(({ id }, position) => ({
          interruptId: id,
          status: 'resolved',
          payload: { approved: verdicts[position] },
        }));
        last = { resume };
        return run(last);
      },
      reconnect: () => run(last),
      cancel: () => fetch(`${url}?threadId=${threadId}`, { method: 'DELETE' }),
      said: () =>
        lines(
          agent.messages.flatMap(({ role, content = '', toolCalls = [] }) => {
            if (role === 'tool') return [];
            const results = (call) => agent.messages.filter(({ toolCallId }) => toolCallId === call.id);
            const calls = toolCalls.map((call) => {
              const { name, arguments: args } = call.function;
              const ran = results(call).filter(({ content }) => content.endsWith(': ok')).length;
              return ['call', `${name} ${JSON.parse(args).path}${' ran'.repeat(ran)}`];
            });
            return [[role === 'assistant' ? 'text' : role, content], ...calls];
          }),
        ),
    };
  },

  'ai-sdk'({ fetch, url = 'http://127.0.0.1/chat', threadId = 'one' }) {
    const errors = [];
    const transport = new DefaultChatTransport({ api: url, fetch });
    const chat = new Chat({ id: threadId, transport, onError: ({ message }) => errors.push(message) });
    const questions = () =>
      chat.lastMessage.parts.filter(({ state }) => state === 'approval-requested').map(({ approval }) => approval.id);
    return {
      errors,
      chat,
      send: (text) => chat.sendMessage({ text }),
      questions,
      async answer(verdicts) {
        for (const [position, id] of questions().entries()) {
          await chat.addToolApprovalResponse({ id, approved: verdicts[position] });
        }
        // What `sendAutomaticallyWhen` is usually set to: were it false, the client would wait for ever.
        if (!lastAssistantMessageIsCompleteWithApprovalResponses(chat)) throw new Error('The client would not send.');
        await chat.sendMessage();
      },
      reconnect: () => chat.resumeStream(),
      cancel: () => fetch(`${url}/${threadId}/stream`, { method: 'DELETE' }),
      said: () =>
        lines(
          chat.messages.flatMap(({ role, parts }) =>
            parts.flatMap(({ type, text, toolName = type.slice('tool-'.length), toolCallId, input, state }) => {
              if (toolCallId)
                return [['call', `${toolName} ${input.path}${state === 'output-available' ? ' ran' : ''}`]];
              return text === undefined ? [] : [[role === 'user' ? role : type, text]];
            }),
          ),
        ),
    };
  },
};

const post = (body) => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

/** Raw requests, for what a real client would not send. */
export const requests = {
  'ag-ui': {
    prompt: (text, { threadId = 'one', before = [] } = {}) =>
      post({
        threadId,
        runId: 'run',
        messages: [...before, ['user', text]].map(([role, content]) => ({ id: crypto.randomUUID(), role, content })),
        tools: [],
        context: [],
      }),
    approve: (interruptId, args = { path: 'notes.txt' }) =>
      post({
        threadId: 'one',
        runId: 'run',
        messages: [
          {
            id: 'reply',
            role: 'assistant',
            toolCalls: [{ id: 'call-rm', type: 'function', function: { name: 'rm', arguments: JSON.stringify(args) } }],
          },
        ],
        tools: [],
        context: [],
        resume: [{ interruptId, status: 'resolved', payload: { approved: true, args, editedArgs: args } }],
      }),
  },
  'ai-sdk': {
    prompt: (text, { threadId = 'one', before = [] } = {}) =>
      post({
        id: threadId,
        messages: [...before, ['user', text]].map(([role, text]) => ({
          id: crypto.randomUUID(),
          role,
          parts: [{ type: 'text', text }],
        })),
      }),
    approve(id, input = { path: 'notes.txt' }) {
      const approval = { id, approved: true };
      const part = { type: 'tool-rm', toolCallId: 'call-rm', state: 'approval-responded', input, approval };
      return post({ id: 'one', messages: [{ id: 'reply', role: 'assistant', parts: [part] }] });
    },
  },
};

export const framesOf = (body) => body.match(/^data: .*\n(id: .*\n)?\n/gm) ?? [];
export const approvalIn = (body) => /[\da-f-]{36}\.approval-\d+/.exec(body)[0];
export const until = (check) => vi.waitFor(check, { interval: 2, timeout: 30_000 });
