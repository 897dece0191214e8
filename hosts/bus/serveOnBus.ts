import type { Agent } from '../../lib/agent.js';
import { compact } from '../../lib/json.js';
import { Changes } from './serve/changes.js';
import { type BusPrompt, readMessage, takePrompt } from './serve/message.js';
import { MessageQueue } from './serve/messageQueue.js';
import { oneByOne } from './serve/oneByOne.js';
import { ServedAgent, type ServeOnBusOptions } from './serve/servedAgent.js';
import type { AgentBus } from './types.js';

/** An agent that is being served on a bus. */
export interface BusService {
  /** Does what the `agent.sendMessage` request does. The mode `replace` also drops every message that is waiting. */
  sendMessage(prompt: BusPrompt): Promise<{ messageId: string }>;
  /** Stops answering at once, cancels every message, and then emits `agent.session.closed`. */
  close(reason?: string): Promise<void>;
}

/**
 * Presents any agent on a bus: it answers the requests that name `agentId`, emits each run as a turn, and asks
 * `agent.toolApprove` for approvals. Whatever the agent cannot take is refused with a reason.
 *
 * @example
 * const service = serveOnBus(fromPiAgent(piAgent), bus, { agentId: 'coder' });
 * await bus.request('agent.sendMessage', { agentId: 'coder', adapterId: 'ui', message: 'Hello' });
 */
export function serveOnBus(agent: Agent, bus: AgentBus, options: ServeOnBusOptions): BusService {
  const served = new ServedAgent(agent, bus, options);
  const queue = new MessageQueue(served);
  const changes = new Changes(served, queue);
  /** Reading a message may wait for the agent, and neither a later message nor an interrupt may overtake it. */
  const inOrder = oneByOne();
  let closing: Promise<void> | undefined;

  async function send(given: BusPrompt, signal?: AbortSignal) {
    const prompt = takePrompt(given);
    return inOrder(async () => {
      const message = await readMessage(prompt, served);
      signal?.throwIfAborted();
      queue.add(message);
      return { messageId: message.ids.messageId };
    });
  }

  async function interrupt(messageId: string | undefined) {
    const success = await inOrder(() => queue.cancel(messageId));
    return success ? { success } : { success, reason: 'No such message is running or waiting.' };
  }

  async function capabilities() {
    const { model, tools = [], features = [] } = await served.describe();
    const setters = (['setModel', 'setCwd', 'setCredentials'] as const).filter((name) => agent[name]);
    return compact({ capabilities: ['interrupt', ...setters, ...features], nativeTools: [...tools], model });
  }

  const own = { filter: { agentId: served.ids.agentId } };
  const removers = [
    bus.handle('agent.sendMessage', ({ payload, signal }) => send(payload, signal), own),
    bus.handle('agent.interrupt', ({ payload }) => interrupt(payload.messageId), own),
    bus.handle('agent.getCapabilities', capabilities, own),
    bus.handle('agent.model.change', ({ payload, signal }) => changes.model(payload, signal), own),
    bus.handle('agent.cwd.change', ({ payload, signal }) => changes.cwd(payload, signal), own),
    bus.handle('agent.credential.change', ({ payload, signal }) => changes.credentials(payload, signal), own),
  ];

  return {
    sendMessage: (prompt) => send(prompt),
    close(reason = 'closed') {
      for (const remove of removers.splice(0)) remove();
      closing ??= queue.close().then(() => served.signOff(reason));
      return closing;
    },
  };
}
