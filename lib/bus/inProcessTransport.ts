import { Delivery } from './delivery.js';
import type { BusResponder, BusTransport } from './transport.js';

/**
 * The default transport. An event is delivered before `publish` returns, unless another is being delivered: then it
 * waits for that one to reach everybody. Buses that share one of these hear each other.
 */
export function inProcessTransport(): BusTransport {
  const delivery = new Delivery();
  const responders = new Set<BusResponder>();

  return {
    publish: (message, sender) => delivery.publish(message, sender),
    listen: (listener) => delivery.listen(listener),

    async request(message, signal) {
      const chain = [...responders].filter(({ subject }) => subject === message.subject);
      // A request made by a subscriber must not overtake the events that are still waiting.
      await undefined;
      for (const responder of chain.sort((left, right) => right.priority - left.priority)) {
        if (signal.aborted) break;
        const reply = responders.has(responder) ? await responder.answer(message, signal) : undefined;
        if (reply) return reply;
      }
      return undefined;
    },

    respond(responder) {
      responders.add(responder);
      return () => void responders.delete(responder);
    },
  };
}
