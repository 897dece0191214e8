import type { AgentFeature, Approval, Approver } from '../../../lib/agent.js';
import { asObject } from '../../../lib/codec/tools.js';
import type { ToolApproveResponse } from '../../../lib/dialects/makaio/schema.js';
import { compact } from '../../../lib/json.js';
import { messageOf } from '../../../lib/messageOf.js';
import type { Message } from './message.js';
import type { ServedAgent } from './servedAgent.js';

/** Puts each approval of a turn to the bus. It fails closed: a timeout or a throw denies the call and ends the turn. */
export function approverOn(served: ServedAgent, ids: Message['ids'], features: readonly AgentFeature[] = []): Approver {
  const timeout = served.options.approvalTimeout;
  return async ({ call, name, args, description, signal }) => {
    const question = compact({
      ...ids,
      toolCallId: call,
      toolName: name,
      args: asObject(args),
      reasoning: description,
    });
    try {
      return approvalOf(await served.bus.request('agent.toolApprove', question, { timeout, signal }), features);
    } catch (error) {
      return { verdict: 'deny', reason: messageOf(error), abort: !signal.aborted };
    }
  };
}

function approvalOf(response: ToolApproveResponse, features: readonly AgentFeature[]): Approval {
  if (response.action === 'deny') {
    return compact({ verdict: 'deny', reason: response.message, abort: response.shouldAbort });
  }
  const permissions = response.updatedPermissions?.length ? response.updatedPermissions : undefined;
  if (permissions && !features.includes('permissions')) {
    return { verdict: 'deny', reason: 'The call was allowed with updatedPermissions, which this agent does not take.' };
  }
  return compact({ verdict: 'allow', args: response.updatedInput, permissions });
}
