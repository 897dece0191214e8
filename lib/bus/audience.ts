import { fieldOf } from './filter.js';
import type { BusListener } from './transport.js';

/**
 * The listeners of one subject, in the order they came. Most filters name one agent, so those are looked up and not
 * tried in turn: an event costs the same however many other agents are being watched.
 */
export class Audience {
  private readonly ofAnyAgent: BusListener[] = [];
  private readonly byAgent = new Map<unknown, BusListener[]>();

  constructor(listeners: Iterable<BusListener>) {
    for (const listener of listeners) {
      const agentId = listener.filter?.agentId;
      if (typeof agentId === 'string') {
        const group = this.byAgent.get(agentId) ?? [...this.ofAnyAgent];
        this.byAgent.set(agentId, group);
        group.push(listener);
      } else for (const group of [this.ofAnyAgent, ...this.byAgent.values()]) group.push(listener);
    }
  }

  of(payload: unknown): readonly BusListener[] {
    return (this.byAgent.size > 0 && this.byAgent.get(fieldOf(payload, 'agentId'))) || this.ofAnyAgent;
  }
}
