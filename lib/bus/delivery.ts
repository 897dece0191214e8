import { LatestLookup } from '../latestLookup.js';
import { Audience } from './audience.js';
import { BusError } from './errors.js';
import { type BusListener, type BusMessage, covers } from './transport.js';

/** Subscribers that answer each other for ever would otherwise hold the thread, or fill the heap. */
const mostInOneDelivery = 1_000_000;

/** Gives events to the listeners of one process, in one order for all. */
export class Delivery {
  private readonly listeners = new Set<BusListener>();
  private audiences = this.findAudiences();
  private readonly waiting: Parameters<typeof deliver>[] = [];
  private delivering = false;
  private postponed = 0;

  publish(message: BusMessage, sender?: object): void {
    const audience = this.audiences.get(message.subject).of(message.payload);
    if (this.delivering) return this.postpone(audience, message, sender);
    this.delivering = true;
    try {
      deliver(audience, message, sender);
      if (this.postponed > 0) this.catchUp();
    } finally {
      this.delivering = false;
      this.postponed = 0;
    }
  }

  listen(listener: BusListener): () => void {
    this.listeners.add(listener);
    this.audiences = this.findAudiences();
    return () => {
      this.listeners.delete(listener);
      this.audiences = this.findAudiences();
    };
  }

  /** By subject. An audience never changes, so an event that waits keeps the one that it was published to. */
  private findAudiences(): LatestLookup<string, Audience> {
    const known = new Map<string, Audience>();
    return new LatestLookup((subject) => {
      const audience = known.get(subject);
      if (audience) return audience;
      const found = new Audience([...this.listeners].filter(({ pattern }) => covers(pattern, subject)));
      known.set(subject, found);
      return found;
    });
  }

  private postpone(audience: readonly BusListener[], message: BusMessage, sender: object | undefined): void {
    if (++this.postponed > mostInOneDelivery) {
      throw new BusError(
        message.subject,
        `one event led to over ${mostInOneDelivery} more. Do subscribers form a loop?`,
      );
    }
    this.waiting.push([audience, message, sender]);
  }

  private catchUp(): void {
    while (this.waiting.length > 0) for (const next of this.waiting.splice(0)) deliver(...next);
  }
}

function deliver(audience: readonly BusListener[], message: BusMessage, sender: object | undefined): void {
  for (let position = 0; position < audience.length; position++) audience[position]?.receive(message, sender);
}
