import type { RunEvent } from '../../../lib/events/schema.js';
import { EventQueue } from '../../../lib/layers/eventQueue.js';
import type { Flow } from '../../../lib/layers/flow.js';
import type { Limits } from '../../../lib/limits.js';

interface Consumer extends Pick<Flow, 'ready'> {
  next(event: RunEvent): void;
  /** The queue is full, or `ready` has failed. */
  onFault(error: unknown): void;
}

/**
 * Hands events to a consumer at the pace that its `ready` sets, which is asked after each one. Adding and delivering
 * are separate, so that the consumer is never called while a decoder is half-way through a record.
 */
export class Outlet {
  private readonly consumer: Consumer;
  private readonly queue: EventQueue<RunEvent>;
  /** What came once the queue was full: the rest of one record, and the events that close the run. */
  private overflow: { readonly error: unknown; readonly events: RunEvent[] } | undefined;
  private paced = true;
  private waiting = false;
  private delivering = false;
  private drain: { readonly done: Promise<void>; resolve(): void } | undefined;
  private finale: (() => void) | undefined;

  constructor(consumer: Consumer, limits: Limits) {
    this.consumer = consumer;
    this.queue = new EventQueue(limits);
  }

  add(event: RunEvent): void {
    if (this.overflow) return void this.overflow.events.push(event);
    try {
      this.queue.push(event);
    } catch (error) {
      this.overflow = { error, events: [event] };
    }
  }

  /** Delivers as much as the consumer will take now. */
  flush(): void {
    if (this.overflow && this.paced) return this.fault(this.overflow.error);
    if (this.delivering) return;
    this.delivering = true;
    for (let event = this.take(); event; event = this.take()) {
      this.consumer.next(event);
      this.pace();
    }
    this.delivering = false;
    if (this.waiting) return;
    const { drain, finale } = this;
    this.drain = this.finale = undefined;
    drain?.resolve();
    finale?.();
  }

  /** For the source: a promise while the consumer wants nothing more. It never rejects. */
  ready(): Promise<void> | undefined {
    if (!this.waiting) return undefined;
    this.drain ??= deferred();
    return this.drain.done;
  }

  /** Calls `finale` once everything has been delivered. */
  end(finale: () => void): void {
    this.finale = finale;
    this.flush();
  }

  /** Stops waiting for the consumer, from the next flush on: one that has stalled must not hold up an ending. */
  hurry(): void {
    this.paced = this.waiting = false;
  }

  private take(): RunEvent | undefined {
    return this.waiting ? undefined : (this.queue.shift()?.value ?? this.overflow?.events.shift());
  }

  private pace(): void {
    try {
      const wait = this.paced ? this.consumer.ready?.() : undefined;
      if (!wait) return;
      wait.then(this.resume, this.fault);
      this.waiting = this.paced;
    } catch (error) {
      this.fault(error);
    }
  }

  private readonly resume = (): void => {
    this.waiting = false;
    this.flush();
  };

  private readonly fault = (error: unknown): void => {
    this.hurry();
    this.consumer.onFault(error);
    this.flush();
  };
}

export function deferred(): { readonly done: Promise<void>; resolve(): void } {
  let resolve = () => {};
  const done = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { done, resolve };
}
