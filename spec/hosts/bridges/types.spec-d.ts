import type { Agent as PiAgent } from '@earendil-works/pi-agent-core';
import { expectTypeOf, it } from 'vitest';
import { asArcturnAgent, asPiAgent, fromPiAgent } from '../../../hosts/index.js';
import type { Agent } from '../../../lib/index.js';

declare const real: PiAgent;
declare const agent: Agent;

it('takes the real pi Agent as it is', () => {
  expectTypeOf(fromPiAgent(real, { needsApproval: ({ name }) => name === 'bash' })).toEqualTypeOf<Agent>();
});

it("narrows a host's events", () => {
  asArcturnAgent(agent).on('toolStart', (event) => expectTypeOf(event.toolName).toBeString());
  asPiAgent(agent).subscribe(({ type }) => expectTypeOf<'agent_start'>().not.toExtend<typeof type>());
});
