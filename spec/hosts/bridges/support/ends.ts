import { firstValueFrom } from 'rxjs';
import {
  asArcturnAgent,
  asInbrowserSession,
  asPiAgent,
  fromArcturnAgent,
  fromBusAgent,
  fromInbrowserSession,
  fromPiAgent,
  serveOnBus,
} from '../../../../hosts/index.js';
import { dialects } from '../../../../lib/dialects/index.js';
import { createBus, inProcessTransport } from '../../../../lib/index.js';
import { ofType } from '../../../support/run.js';
import { ArcturnAgent, inbrowserSession, makaioAgent, piAgent } from './frameworks.js';

/** A bus that counts its subscriptions and handlers. */
function countingBus() {
  const inner = inProcessTransport();
  const counter = { held: 0 };
  const counted =
    (name) =>
    (...args) => {
      const remove = inner[name](...args);
      counter.held++;
      return () => {
        counter.held--;
        remove();
      };
    };
  const transport = Object.assign(Object.create(inner), { listen: counted('listen'), respond: counted('respond') });
  return { bus: createBus({ transport }), counter };
}

/** Each gives an `Agent`, and `held`: how many listeners, hooks and open iterators its framework has. */
export const sources = {
  pi(world) {
    const pi = piAgent(world);
    const agent = fromPiAgent(pi, { needsApproval: ({ name }) => name === 'rm' });
    return { agent, held: () => pi.listeners.size + Number(!!pi.beforeToolCall), forget: () => pi.reset() };
  },
  arcturn(world) {
    const arcturn = new ArcturnAgent(world);
    return { agent: fromArcturnAgent(arcturn), held: () => arcturn.listeners.size + Number(!!arcturn.requester) };
  },
  inbrowser(world) {
    const session = inbrowserSession(world);
    return { agent: fromInbrowserSession(session), held: () => session.open };
  },
  bus(world) {
    const { bus, counter } = countingBus();
    makaioAgent(world, bus, 'remote');
    const own = counter.held;
    return { agent: fromBusAgent(bus, { agentId: 'remote' }), held: () => counter.held - own };
  },
};

const joined = (pieces) => pieces.join('');

/**
 * Each uses an `Agent` as that framework's own hosts do. `prompt` gives the events, and what such a host reads from
 * them: the text, the reasoning, the calls, their results, and the outcome.
 */
export const hosts = {
  pi(agent, approve?) {
    const host = asPiAgent(agent, { approve });
    async function prompt(text) {
      const events = [];
      const unsubscribe = host.subscribe((event) => events.push(event));
      const error = await host.prompt(text).then(
        () => undefined,
        (error) => error,
      );
      unsubscribe();
      const updates = ofType(events, 'message_update').map((event) => event.assistantMessageEvent);
      const messages = ofType(events, 'message_end').map(({ message }) => message);
      return {
        events,
        text: joined(ofType(updates, 'text_delta').map(({ delta }) => delta)),
        reasoning: joined(ofType(updates, 'thinking_delta').map(({ delta }) => delta)),
        calls: ofType(updates, 'toolcall_end').map(({ toolCall }) => [toolCall.name, toolCall.arguments]),
        results: messages.filter(({ role }) => role === 'toolResult').map((it) => [!it.isError, it.content[0].text]),
        outcome: !error ? 'completed' : error.name === 'AbortError' ? 'aborted' : `error: ${error.message}`,
      };
    }
    return { dialect: dialects['pi-five'], prompt, cancel: host.abort };
  },

  arcturn(agent, approve?) {
    const host = asArcturnAgent(agent, { approve });
    async function prompt(text) {
      const events = [];
      const unsubscribe = host.subscribe((event) => events.push(event));
      await host.prompt(text);
      unsubscribe();
      const stream = ofType(events, 'messageStream').map(({ event }) => event);
      const { reason, errorMessage } = events.at(-1);
      return {
        events,
        text: joined(ofType(stream, 'textDelta').map(({ delta }) => delta)),
        reasoning: joined(ofType(stream, 'thinkingDelta').map(({ delta }) => delta)),
        calls: ofType(stream, 'toolCallEnd').map((call) => [call.name, call.arguments]),
        results: ofType(events, 'toolEnd').map(({ result }) => [!result.isError, result.content[0].text]),
        outcome: reason === 'error' ? `error: ${errorMessage}` : reason,
      };
    }
    return { dialect: dialects.arcturn, prompt, cancel: host.abort };
  },

  inbrowser(agent, approve?) {
    const host = asInbrowserSession(agent, { approve });
    const { signal } = new AbortController();
    async function prompt(text) {
      const events = [];
      for await (const event of host.submit(text, signal)) events.push(event);
      const { kind, message } = events.at(-1);
      return {
        events,
        text: joined(ofType(events, 'text').map(({ chunk }) => chunk)),
        reasoning: joined(ofType(events, 'thinking').map(({ chunk }) => chunk)),
        calls: ofType(events, 'tool_started').map(({ name, args }) => [name, args]),
        results: ofType(events, 'tool_finished').map(({ result }) => [result.ok, result.summary]),
        outcome: kind === 'completed' ? kind : message === 'aborted' ? message : `error: ${message}`,
      };
    }
    return { dialect: dialects['inbrowser-session'], prompt, cancel: host.cancel, signal };
  },

  bus(agent, approve?) {
    const bus = createBus();
    const agentId = 'served';
    serveOnBus(agent, bus, { agentId });
    if (approve) {
      bus.handle('agent.toolApprove', async ({ payload: { toolName: name, args }, signal }) => {
        const { verdict, reason = 'Denied.', abort, args: edited } = await approve({ name, args, signal });
        if (verdict === 'deny') return { action: 'deny', message: reason, shouldAbort: abort };
        return { action: 'allow', updatedInput: edited };
      });
    }
    async function prompt(message) {
      const events = [];
      const listening = bus.on('agent.*').subscribe((event) => events.push(event));
      await Promise.all([
        firstValueFrom(bus.on('agent.idle')),
        bus.request('agent.sendMessage', { agentId, adapterId: 'ui', message }),
      ]);
      listening.unsubscribe();
      const payloads = (subject) => ofType(events, `agent.${subject}`).map(({ payload }) => payload);
      const [{ outcome, error }] = payloads('complete');
      return {
        events,
        text: joined(payloads('message_delta').map(({ text }) => text)),
        reasoning: joined(payloads('reasoning_delta').map(({ content }) => content)),
        calls: payloads('tool.use').map(({ toolName, args }) => [toolName, args]),
        results: payloads('tool.completed').map(({ success, result }) => [
          success,
          result.content ?? result.output ?? result,
        ]),
        outcome: outcome === 'error' ? `error: ${error}` : outcome === 'cancelled' ? 'aborted' : outcome,
      };
    }
    return { dialect: dialects.makaio, prompt, cancel: () => bus.request('agent.interrupt', { agentId }) };
  },
};

export const combinations = Object.keys(sources).flatMap((source) => Object.keys(hosts).map((host) => [source, host]));
