import { idsFrom } from '../../lib/dialects/makaio/encodeBus.js';
import type { Identity } from '../../lib/dialects/makaio/schema.js';
import { compact } from '../../lib/json.js';
import type { BusAddress } from './types.js';

/** The ids that go in every payload about an agent. */
export function identityFor(address: BusAddress): Identity & { sessionId: string } {
  if (typeof address?.agentId !== 'string') throw new TypeError('An agent on a bus needs an agentId, as a string.');
  const ids = idsFrom(address);
  const { adapterSessionId = ids.sessionId, clientId, providerConfigId } = address;
  return compact({ ...ids, adapterSessionId, clientId, providerConfigId });
}
