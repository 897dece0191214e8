import type { Agent, AgentCapabilities } from '../../../lib/agent.js';
import type { EncodeOptions } from '../../../lib/codec/encode/encoding.js';
import { contain } from '../../../lib/contain.js';
import type { Body } from '../../../lib/dialects/makaio/encodeBus.js';
import type { EventSubject, Identity, Payload } from '../../../lib/dialects/makaio/schema.js';
import { compact } from '../../../lib/json.js';
import { identityFor } from '../identity.js';
import type { AgentBus, BusAddress } from '../types.js';

/** `model`, `cwd` and `contextWindow` stand in for what the agent's `capabilities()` leaves out. */
export interface ServeOnBusOptions
  extends BusAddress,
    Pick<AgentCapabilities, 'model' | 'cwd' | 'contextWindow'>,
    Pick<EncodeOptions, 'onDiagnostic' | 'limits'> {
  /** How long a `toolApprove` request waits, in milliseconds. The default is the bus's timeout, and 0 is no limit. */
  readonly approvalTimeout?: number;
  /** How many messages may wait for their turn. The default is 1,000. */
  readonly maxWaiting?: number;
  /** Receives the error of an event that the transport would not take, when there is no turn or request to fail. */
  readonly onError?: (error: unknown) => void;
}

/** An agent with its place on a bus: what is known of it, and its voice. */
export class ServedAgent {
  readonly agent: Agent;
  readonly bus: AgentBus;
  readonly options: ServeOnBusOptions;
  readonly ids: Identity & { sessionId: string };
  private remembered: AgentCapabilities;
  private silent = false;

  constructor(agent: Agent, bus: AgentBus, options: ServeOnBusOptions) {
    this.ids = identityFor(options);
    this.agent = agent;
    this.bus = bus;
    this.options = options;
    this.remembered = { model: options.model, cwd: options.cwd, contextWindow: options.contextWindow };
  }

  /** What the agent says of itself, and for the rest what was last set. */
  async describe(): Promise<AgentCapabilities> {
    const stated = await this.agent.capabilities?.();
    return { ...this.remembered, ...compact(stated ?? {}) };
  }

  remember(change: AgentCapabilities): void {
    this.remembered = { ...this.remembered, ...compact(change) };
  }

  emit<Name extends EventSubject>(subject: Name, body: Body<Name>, ids: Identity = this.ids): void {
    // The signature ties the body to its subject, which the compiler cannot follow through the spread.
    if (!this.silent) this.bus.emit<EventSubject>(subject, compact({ ...ids, ...body }) as Payload<EventSubject>);
  }

  /** Emits news of something that has happened whether or not anyone hears of it, and so never throws. */
  announce<Name extends EventSubject>(subject: Name, body: Body<Name>, ids?: Identity): void {
    contain(() => this.emit(subject, body, ids), this.options.onError);
  }

  /** Nothing follows `session.closed`. */
  signOff(reason: string): void {
    this.announce('agent.session.closed', { reason });
    this.silent = true;
  }
}
