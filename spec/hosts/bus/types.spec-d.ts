import { expectTypeOf, it } from 'vitest';
import * as z from 'zod';
import { fromBusAgent, serveOnBus } from '../../../hosts/index.js';
import { type Agent, createBus } from '../../../lib/index.js';

it('takes a plain bus, and one with namespaces of its own', () => {
  const bus = createBus({
    namespaces: { app: { note: z.string(), ask: { request: z.string(), response: z.number() } } },
  });
  const agent = fromBusAgent(createBus(), { agentId: 'a' });
  expectTypeOf(agent).toExtend<Agent>();
  expectTypeOf(serveOnBus(agent, bus, { agentId: 'b' }).close()).resolves.toBeVoid();
});
