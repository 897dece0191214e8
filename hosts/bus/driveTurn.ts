import { concatMap, exhaustMap, filter, firstValueFrom, interval, map, merge, NEVER, Subscription, timer } from 'rxjs';
import type { Approval } from '../../lib/agent.js';
import { HandlerError, NoHandlerError } from '../../lib/bus/errors.js';
import { unknownName } from '../../lib/codec/content.js';
import { quote } from '../../lib/diagnostics.js';
import type { Identity, Payload, ToolApproveResponse } from '../../lib/dialects/makaio/schema.js';
import { writePrompt } from '../../lib/dialects/makaio/values.js';
import { aborted, type Ending, truncated } from '../../lib/events/ending.js';
import { compact } from '../../lib/json.js';
import { whenAborted } from '../../lib/layers/flow.js';
import { deniedMessage } from '../bridges/live/askApprover.js';
import type { DecodedRun } from '../bridges/live/decodedRun.js';
import { closingGrace, TurnFollower } from './turnFollower.js';
import type { AgentBus } from './types.js';

export interface Remote {
  readonly bus: AgentBus;
  readonly ids: Identity;
  /** The session to send messages in, when the caller named one. */
  readonly sessionId: string | undefined;
  readonly probeInterval: number;
}

/** Sends a run's prompt to an agent on a bus, and follows the turn that answers it until that is over. */
export async function driveTurn(run: DecodedRun, remote: Remote): Promise<Ending | undefined> {
  const { bus, ids, probeInterval } = remote;
  const { agentId } = ids;
  const own = { filter: { agentId } };
  const turn = new TurnFollower(run);
  let heard = false;

  const interrupt = () =>
    bus.request('agent.interrupt', { agentId, messageId: turn.messageId }).then(
      ({ success }) => success,
      () => false,
    );
  async function isAlive(): Promise<boolean> {
    try {
      if (!heard) await bus.request('agent.getCapabilities', { agentId }, { timeout: probeInterval });
      return true;
    } catch (error) {
      return heard || error instanceof HandlerError;
    } finally {
      heard = false;
    }
  }

  async function answer(request: Payload<'agent.toolApprove'>): Promise<ToolApproveResponse | undefined> {
    if (!turn.owns(request.messageId)) await turn.named();
    return turn.owns(request.messageId) ? ask(run, request) : undefined;
  }

  // A run with no approver leaves the question to the bus's own handlers, and denies what they pass.
  const priority = run.options.approve ? 1 : Number.MIN_SAFE_INTEGER;
  const held = new Subscription(
    bus.handle('agent.toolApprove', ({ payload }) => answer(payload), { ...own, priority }),
  );
  held.add(
    bus.on('agent.*', own).subscribe((event) => {
      heard = true;
      turn.hear(event);
    }),
  );

  try {
    const accepted = await bus.request('agent.sendMessage', payloadOf(run, remote, turn.messageId));
    turn.accepted(accepted.messageId);
    const stopped = whenAborted(run.signal).pipe(
      concatMap(interrupt),
      concatMap((willClose) => timer(willClose ? closingGrace : 0)),
      map(() => aborted),
    );
    const gone = (probeInterval > 0 ? interval(probeInterval) : NEVER).pipe(
      exhaustMap(isAlive),
      filter((alive) => !alive),
      map(() => truncated),
    );
    return await firstValueFrom(merge(turn.ended, stopped, gone));
  } catch (error) {
    if (error instanceof NoHandlerError) throw new Error(`No agent ${quote(agentId)} is on the bus.`, { cause: error });
    // The message may have been taken, though the answer was lost.
    void interrupt();
    throw error;
  } finally {
    held.unsubscribe();
  }
}

function payloadOf(run: DecodedRun, { ids, sessionId }: Remote, messageId: string): Payload<'agent.sendMessage'> {
  const { agentId, adapterId } = ids;
  const { responseSchema, sessionContext } = run.options;
  const { blocks } = writePrompt({ type: 'input', role: 'user', content: run.prompt });
  const [only] = blocks;
  const message = blocks.length === 1 && only?.type === 'text' ? only.content : { blocks };
  return compact({ agentId, adapterId, sessionId, messageId, message, responseSchema, sessionContext });
}

async function ask(run: DecodedRun, request: Payload<'agent.toolApprove'>): Promise<ToolApproveResponse> {
  const { toolCallId: call, reasoning: description } = request;
  const [turn] = run.open;
  const { toolName: name = turn?.calls.get(call)?.name ?? unknownName } = request;
  const args = request.args ?? turn?.calls.get(call)?.args ?? {};
  const approval = await run.request({ call, name, args, description, checkEdit: () => undefined });
  // This answer can arrive before the interrupt does, and the agent must not go on meanwhile.
  return responseOf(run.signal.aborted && approval.verdict === 'deny' ? { ...approval, abort: true } : approval);
}

function responseOf(approval: Approval): ToolApproveResponse {
  if (approval.verdict === 'deny') {
    return compact({ action: 'deny', message: approval.reason ?? deniedMessage, shouldAbort: approval.abort });
  }
  const { args, permissions } = approval;
  return compact({ action: 'allow', updatedInput: args, updatedPermissions: permissions && [...permissions] });
}
