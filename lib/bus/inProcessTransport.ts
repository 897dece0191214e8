import { Audience } from './audience.js';
import { BusError } from './errors.js';
import { type BusListener, type BusMessage, type BusResponder, type BusTransport, covers } from './transport.js';

/** Subscribers that answer each other for ever would otherwise hold the thread, or fill the heap. */
const mostInOneDelivery = 1_000_000;

/**
 * The default transport. An event is delivered before `publish` returns, unless another is being delivered: then it
 * waits for that one to reach everybody. Buses that share one of these hear each other.
 */
export function inProcessTransport(): BusTransport {
  const listeners = new Set<BusListener>();
  const responders = new Set<BusResponder>();
  /** By subject. An audience never changes, so an event that waits keeps the one that it was published to. */
  const audiences = new Map<string, Audience>();
  const waiting: [BusMessage, readonly BusListener[]][] = [];
  let delivering = false;
  let postponed = 0;

  function audienceOf(subject: string): Audience {
    const audience = new Audience([...listeners].filter(({ pattern }) => covers(pattern, subject)));
    audiences.set(subject, audience);
    return audience;
  }

  function postpone(message: BusMessage, audience: readonly BusListener[]): void {
    if (++postponed > mostInOneDelivery) {
      throw new BusError(
        message.subject,
        `one event led to over ${mostInOneDelivery} more. Do subscribers form a loop?`,
      );
    }
    waiting.push([message, audience]);
  }

  return {
    publish(message) {
      const audience = (audiences.get(message.subject) ?? audienceOf(message.subject)).of(message.payload);
      if (delivering) return postpone(message, audience);
      delivering = true;
      try {
        deliver(message, audience);
        while (waiting.length > 0) for (const next of waiting.splice(0)) deliver(...next);
      } finally {
        delivering = false;
        postponed = 0;
      }
    },

    listen(listener) {
      listeners.add(listener);
      audiences.clear();
      return () => {
        listeners.delete(listener);
        audiences.clear();
      };
    },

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

function deliver(message: BusMessage, audience: readonly BusListener[]): void {
  for (const listener of audience) listener.receive(message);
}
