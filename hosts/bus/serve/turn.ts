import { lastValueFrom, tap } from 'rxjs';
import type { AgentCapabilities } from '../../../lib/agent.js';
import type { Body } from '../../../lib/dialects/makaio/encodeBus.js';
import { compact } from '../../../lib/json.js';
import { hostedAgent } from '../../bridges/live/hostedAgent.js';
import { approverOn } from './approver.js';
import { contextWindowOf } from './contextWindow.js';
import type { Message } from './message.js';
import type { ServedAgent } from './servedAgent.js';
import { type Report, TurnWriter } from './turnWriter.js';

interface TurnResult {
  readonly report: Report;
  readonly context: Body<'agent.contextWindow.updated'> | undefined;
}

/** Emits a turn from its opening to its last content, and gives what its closing events are to say. It never rejects. */
export type RunTurn = (message: Message, mergedFrom: string[] | undefined, signal: AbortSignal) => Promise<TurnResult>;

export function turnRunner(served: ServedAgent): RunTurn {
  const agent = hostedAgent(served.agent, { limits: served.options.limits });

  return async ({ ids, content, prompt, responseSchema, sessionContext }, mergedFrom, signal) => {
    const described = served.describe();
    // An agent that cannot describe itself fails the turn below, once there is a turn to fail.
    const { model, cwd, contextWindow, features } = await described.catch((): AgentCapabilities => ({}));
    served.announce('agent.started', { model: model ?? null, cwd: cwd ?? null }, ids);
    served.announce('agent.user_message.acknowledged', { mergedFrom }, ids);
    served.announce('agent.turn.started', { content, mergedFrom }, ids);

    const writer = new TurnWriter(served, ids, model);
    const approve = approverOn(served, ids, features);
    try {
      await described;
      const events = agent.run(prompt, compact({ signal, approve, responseSchema, sessionContext }));
      await lastValueFrom(events.pipe(tap((event) => writer.write(event))));
    } catch (error) {
      writer.fail(error);
    }
    return {
      report: writer.report,
      context: writer.usage && contextWindowOf(writer.usage, contextWindow || undefined),
    };
  };
}
