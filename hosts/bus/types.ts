import type { Observable } from 'rxjs';
import type { BusMessage } from '../../lib/bus/transport.js';
import type { Bus } from '../../lib/bus/types.js';
import type { Identity } from '../../lib/dialects/makaio/schema.js';

/** The part of a bus that the bridges use, which a bus with namespaces of its own has too. */
export interface AgentBus extends Pick<Bus, 'emit' | 'request' | 'handle'> {
  on(pattern: 'agent.*', options: { filter: { agentId: string } }): Observable<BusMessage>;
}

/** Who an agent is on the bus. The adapter is `'agent-rx'` and the session is `'unknown'`, unless they are given. */
export interface BusAddress extends Partial<Omit<Identity, 'messageId' | 'turnId'>> {
  readonly agentId: string;
}
