import * as z from 'zod/mini';
import type { Approval, ApprovalRequest, Approver } from '../../../lib/agent.js';
import { type JsonObject, json, jsonObject, sameJson } from '../../../lib/json.js';
import { whenAborted } from '../../../lib/layers/flow.js';
import { messageOf } from '../../../lib/messageOf.js';

/** Says why a source cannot run a call with edited arguments, or gives `undefined` when it can. */
export type EditCheck = (args: JsonObject) => string | undefined;

const approval = z.discriminatedUnion('verdict', [
  z.object({ verdict: z.literal('allow'), args: z.optional(jsonObject), permissions: z.optional(z.array(json)) }),
  z.object({ verdict: z.literal('deny'), reason: z.optional(z.string()), abort: z.optional(z.boolean()) }),
]);

/** For a source that needs a reason, when the approver gave none. */
export const deniedMessage = 'The call was denied.';

const denial = (reason: string): Approval => ({ verdict: 'deny', reason });
const refuseEdits: EditCheck = () => 'this agent cannot change the arguments of a call';

/**
 * Always gives an answer, and only a clear yes is a yes. No approver, a throw, anything that is not an `Approval`,
 * an edit that fails `checkEdit`, and an abort of the request's signal are all denials, each with its reason.
 */
export function askApprover(
  approve: Approver | undefined,
  request: ApprovalRequest,
  checkEdit = refuseEdits,
): Promise<Approval> {
  return new Promise((resolve) => {
    const watch = whenAborted(request.signal).subscribe(() => resolve(denial('The request was never answered.')));
    if (request.signal.aborted) return;
    answerOf(approve, request, checkEdit)
      .catch((error: unknown) => denial(`The approver failed: ${messageOf(error)}`))
      .then((answer) => {
        watch.unsubscribe();
        resolve(answer);
      });
  });
}

async function answerOf(approve: Approver | undefined, request: ApprovalRequest, checkEdit: EditCheck) {
  if (!approve) return denial('The call needs approval, and there is no approver.');
  const answer = approval.safeParse(await approve({ ...request, args: structuredClone(request.args) })).data;
  if (!answer) return denial('The approver gave no answer: it must return a verdict of "allow" or "deny".');
  if (answer.verdict === 'deny') return answer;
  const { args, ...unedited } = answer;
  if (args === undefined || sameJson(args, request.args)) return unedited;
  const problem = checkEdit(args);
  return problem === undefined ? answer : denial(`The call was allowed only with other arguments, but ${problem}.`);
}
