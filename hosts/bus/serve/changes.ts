import { unknownName } from '../../../lib/codec/content.js';
import type { Payload, Response } from '../../../lib/dialects/makaio/schema.js';
import { compact } from '../../../lib/json.js';
import { messageOf } from '../../../lib/messageOf.js';
import { Recent } from '../../../lib/recent.js';
import type { MessageQueue } from './messageQueue.js';
import { oneByOne } from './oneByOne.js';
import type { ServedAgent } from './servedAgent.js';

type Refusal = { success: false; reason: string };

const providersKept = 1_000;

/** Answers the requests that change an agent. A throw on the way, here or in the agent's hook, is a refusal. */
export class Changes {
  private readonly served: ServedAgent;
  private readonly queue: MessageQueue;
  private readonly inOrder = oneByOne();
  /** By provider, the newest change of credentials. One that failed may be tried again. */
  private readonly newest = new Recent<string, { sequence: number; applied: boolean }>(providersKept);

  constructor(served: ServedAgent, queue: MessageQueue) {
    this.served = served;
    this.queue = queue;
  }

  model(request: Payload<'agent.model.change'>, signal: AbortSignal): Promise<Response<'agent.model.change'>> {
    const { served } = this;
    const { newModel, reasoningEffort, providerContext } = request;
    return this.betweenTurns(signal, async () => {
      if (!served.agent.setModel) throw new Error('The agent cannot change its model.');
      const before = await served.describe();
      const previousModel = before.model ?? unknownName;
      const model = newModel ?? previousModel;
      const editHistory = model === previousModel ? undefined : await this.validate(previousModel, model, signal);
      if (editHistory && !before.features?.includes('editHistory')) {
        throw new Error('The host asked for requestEditHistory, which the agent does not take.');
      }
      await served.agent.setModel(compact({ model: newModel, reasoningEffort, providerContext, editHistory }));
      served.remember({ model: newModel, reasoningEffort });

      const after = await served.describe();
      if (after.model !== before.model || after.reasoningEffort !== before.reasoningEffort) {
        const efforts = { previousReasoningEffort: before.reasoningEffort, newReasoningEffort: after.reasoningEffort };
        served.announce('agent.model.changed', { previousModel, newModel: after.model ?? model, ...efforts });
      }
      return compact({ success: true, model: after.model, appliedReasoningEffort: after.reasoningEffort });
    });
  }

  cwd({ newCwd }: Payload<'agent.cwd.change'>, signal: AbortSignal): Promise<Response<'agent.cwd.change'>> {
    const { served } = this;
    return this.betweenTurns(signal, async () => {
      if (!served.agent.setCwd) throw new Error('The agent cannot change its working directory.');
      const { cwd: previousCwd } = await served.describe();
      await served.agent.setCwd(newCwd);
      served.remember({ cwd: newCwd });
      const { cwd = newCwd } = await served.describe();
      if (cwd !== previousCwd) {
        served.announce('agent.cwd.changed', { previousCwd: previousCwd ?? unknownName, newCwd: cwd });
      }
      return compact({ success: true, previousCwd });
    });
  }

  credentials(request: Payload<'agent.credential.change'>, signal: AbortSignal): Promise<{ success: boolean }> {
    const { agent } = this.served;
    const { providerConfigId, definitionId, credentialRefs, changeSequence: sequence } = request;
    return this.attempt(signal, async () => {
      if (!agent.setCredentials) throw new Error('The agent cannot change its credentials.');
      const newest = this.newest.get(providerConfigId);
      if (newest && (sequence < newest.sequence || (sequence === newest.sequence && newest.applied))) {
        throw new Error(`The changeSequence ${sequence} is stale: the newest is ${newest.sequence}.`);
      }
      this.newest.set(providerConfigId, { sequence, applied: false });
      await agent.setCredentials({ providerConfigId, definitionId, credentialRefs });
      this.newest.set(providerConfigId, { sequence, applied: true });
      return { success: true };
    });
  }

  /** Throws unless the host agrees, and gives whether it wants the history forked. */
  private async validate(currentModel: string, nextModel: string, signal: AbortSignal): Promise<true | undefined> {
    const { bus, ids } = this.served;
    const change = { agentId: ids.agentId, currentModel, nextModel };
    const { proceed, requestEditHistory } = await bus.request('agent.validateModelChange', change, { signal });
    if (!proceed) throw new Error('The host did not approve the change of model.');
    if (this.queue.isClosed) throw new Error("The agent's session is closed.");
    return requestEditHistory || undefined;
  }

  private async betweenTurns<Result>(signal: AbortSignal, change: () => Promise<Result>): Promise<Result | Refusal> {
    if (this.queue.isBusy) return { success: false, reason: 'A turn is running. Ask again after agent.idle.' };
    return this.queue.hold(this.attempt(signal, change));
  }

  private attempt<Result>(signal: AbortSignal, change: () => Promise<Result>): Promise<Result | Refusal> {
    return this.inOrder(change, signal).catch((error: unknown) => ({ success: false, reason: messageOf(error) }));
  }
}
