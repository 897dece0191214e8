import type { Expect, Rows, Rules } from '../../kit.js';
import { errorCodes } from './conventions.js';
import type { acpEvent, Message } from './schema.js';

/** The SDK's client checks no order. These rules are the protocol's own. */
export function acpRules(expect: Expect): Rules<Partial<Rows<typeof acpEvent>>> {
  /** The calls that have been announced, by session and id. */
  const calls = new Set<string>();
  const children = new Set<string>();
  let inTurn = false;
  /** Updates may follow the response to a cancelled prompt. */
  let cancelled = false;

  const enter = ({ params }: { params: { sessionId: string } }) => {
    inTurn ||= !cancelled && !children.has(params.sessionId);
  };
  const leave = (wasCancelled: boolean) => {
    inTurn = false;
    cancelled = wasCancelled;
  };
  const follow = ({ params: { sessionId, update } }: Message<'tool_call' | 'tool_call_update'>) => {
    const key = `${sessionId} ${update.toolCallId}`;
    if (update.sessionUpdate === 'tool_call') calls.add(key);
    else expect(calls.has(key), 'tool_call comes before the updates of its call');
  };

  return {
    on: {
      'session/prompt': (message) => {
        cancelled = false;
        enter(message);
      },
      agent_message_chunk: enter,
      agent_thought_chunk: enter,
      plan: enter,
      tool_call: (message) => {
        enter(message);
        follow(message);
      },
      tool_call_update: follow,
      subagent_update: ({ params }) => children.add(params.update.sessionId),
      'session/request_permission': ({ params }) => calls.add(`${params.sessionId} ${params.toolCall.toolCallId}`),
      'prompt response': ({ result }) => leave(result.stopReason === 'cancelled'),
      'error response': ({ error }) =>
        error.code === errorCodes.methodNotFound || leave(error.code === errorCodes.cancelled),
    },
    end: () => expect(!inTurn, 'a turn ends with the response to its prompt'),
  };
}
