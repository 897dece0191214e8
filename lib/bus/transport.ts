import type { BusFilter } from './filter.js';

/** An event or a request as it travels. */
export interface BusMessage<Subject extends string = string, Payload = unknown> {
  readonly subject: Subject;
  readonly payload: Payload;
}

/** What a handler made of a request: its answer, or what it threw. Between processes, an error keeps its message. */
export type BusReply = { readonly response: unknown } | { readonly error: unknown };

/** One subscription to events. */
export interface BusListener {
  /** A subject, or a prefix that ends in `*` and covers any depth. */
  readonly pattern: string;
  /** `receive` applies it. A transport may route by it, so as to carry less. */
  readonly filter: BusFilter | undefined;
  /** Never throws. `sender` is what `publish` was given: a bus does not check its own event a second time. */
  receive(message: BusMessage, sender?: object): void;
}

/** One handler of requests. */
export interface BusResponder {
  readonly subject: string;
  readonly priority: number;
  /** `answer` applies it. A transport may route by it, for instance to the one process that has an `agentId`. */
  readonly filter: BusFilter | undefined;
  /** Gives `undefined` to pass the request on, and never rejects. */
  answer(message: BusMessage, signal: AbortSignal): Promise<BusReply | undefined>;
}

/**
 * Carries a bus's messages. Schemas, filters, timeouts and errors are the bus's work, on the sending and on the
 * receiving side. Events and requests are apart: a listener never receives a request. Delivery may be asynchronous,
 * and may copy a message as JSON. What one process does, in any of the four methods, takes effect in that order.
 */
export interface BusTransport {
  /**
   * Gives an event to every listener whose pattern covers it, the sender's own included. The listeners of one process
   * get events in one order. It throws only if it cannot take the event, for instance as too large.
   * It may pass `sender` on to a listener that gets this very `message`, and not a copy.
   */
  publish(message: BusMessage, sender?: object): void;
  /** Returns the function that removes the listener. */
  listen(listener: BusListener): () => void;
  /**
   * Asks the subject's responders one at a time, highest priority first, after the events published before it.
   * Gives the first reply, or `undefined` if there is none, and rejects only if the transport itself fails.
   * `signal` aborts when the answer is no longer wanted.
   */
  request(message: BusMessage, signal: AbortSignal): Promise<BusReply | undefined>;
  /** Returns the function that removes the responder. */
  respond(responder: BusResponder): () => void;
}

export function covers(pattern: string, subject: string): boolean {
  return pattern.endsWith('*') ? subject.startsWith(pattern.slice(0, -1)) : pattern === subject;
}
