import type { Agent, AgentFeature } from '../../lib/agent.js';
import { NoHandlerError } from '../../lib/bus/errors.js';
import { checkTimeout } from '../../lib/bus/withDeadline.js';
import { makaio } from '../../lib/dialects/makaio/index.js';
import type { Payload } from '../../lib/dialects/makaio/schema.js';
import { compact } from '../../lib/json.js';
import { type LiveOptions, liveAgent } from '../bridges/live/liveAgent.js';
import { driveTurn, type Remote } from './driveTurn.js';
import { identityFor } from './identity.js';
import type { AgentBus, BusAddress } from './types.js';

export interface FromBusOptions extends BusAddress, LiveOptions {
  /**
   * After this many milliseconds of silence the agent is asked for its capabilities, and if it does not answer in as
   * many again the run ends as `truncated`. The default is 15,000, and 0 is never.
   */
  readonly probeInterval?: number;
}

/** The bus carries all of these, and the agent at its other end refuses what it cannot take. */
const features: AgentFeature[] = ['attachments', 'responseSchema', 'sessionContext', 'permissions'];

/**
 * Makes an `Agent` of the one that answers to `agentId` on a bus. A run is one `agent.sendMessage` and the turn that
 * answers it: other callers' turns are left out, and aborting sends `agent.interrupt`.
 */
export function fromBusAgent(bus: AgentBus, options: FromBusOptions): Required<Agent> {
  const ids = identityFor(options);
  const probeInterval = checkTimeout(options.probeInterval ?? 15_000);
  const remote = { bus, ids, sessionId: options.sessionId, probeInterval };
  return { ...liveAgent({ dialect: makaio, drive: (run) => driveTurn(run, remote) }, options), ...hooksOf(remote) };
}

function hooksOf({ bus, ids }: Remote): Required<Omit<Agent, 'run'>> {
  const { agentId } = ids;
  let changeSequence = 0;

  return {
    async capabilities() {
      try {
        const { model, nativeTools } = await bus.request('agent.getCapabilities', { agentId });
        return compact({ model, tools: nativeTools, features });
      } catch (error) {
        if (error instanceof NoHandlerError) return { features };
        throw error;
      }
    },

    async setModel({ model: newModel, reasoningEffort, providerContext: given }) {
      // The bus checks its shape.
      const providerContext = given as Payload<'agent.model.change'>['providerContext'];
      const change = compact({ ...ids, newModel, reasoningEffort, providerContext });
      insist(await bus.request('agent.model.change', change));
    },

    async setCwd(newCwd) {
      insist(await bus.request('agent.cwd.change', { ...ids, newCwd }));
    },

    async setCredentials(credentials) {
      // The clock keeps the sequence rising when this process starts again.
      changeSequence = Math.max(changeSequence + 1, Date.now());
      insist(await bus.request('agent.credential.change', { ...ids, ...credentials, changeSequence }));
    },
  };
}

function insist({ success, reason }: { success: boolean; reason?: string }): void {
  if (!success) throw new Error(reason ?? 'The agent refused the change.');
}
