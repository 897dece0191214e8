import type { Expect, Rows, Rules } from '../../kit.js';
import type { aiSdkEvent } from './schema.js';

/** The order that the SDK's client enforces, and one rule that it does not: a response has an ending. */
export function aiSdkRules(expect: Expect): Rules<Partial<Rows<typeof aiSdkEvent>>> {
  const open = { text: new Set<string>(), reasoning: new Set<string>(), input: new Set<string>() };
  /** The calls that the client's message holds, and those of its latest step. */
  const held = { calls: new Set<string>(), ofStep: new Set<string>() };
  /** The call that each approval is about, and the latest approval of each call, which is all that the call keeps. */
  const approvals = { callOf: new Map<string, string>(), latest: new Map<string, string>() };
  /** Whether a step has begun. Before that, a response may answer calls that only its client still has. */
  let stepped = false;
  let running = false;

  const end = () => {
    running = false;
    stepped = false;
  };
  const begin = (ids: Set<string>, id: string) => {
    running = true;
    ids.add(id);
  };
  const state = ({ toolCallId }: { toolCallId: string }) => {
    if (!held.calls.has(toolCallId)) held.ofStep.add(toolCallId);
    begin(held.calls, toolCallId);
  };
  const about = ({ toolCallId }: { toolCallId: string }) =>
    expect(!stepped || held.calls.has(toolCallId), 'an output or an approval names a call that the message has') &&
    held.calls.add(toolCallId);

  return {
    on: {
      start: () => {
        running = true;
      },
      finish: end,
      abort: end,
      error: end,
      'start-step': () => {
        running = true;
        stepped = true;
        held.ofStep.clear();
      },
      'reset-step': () => {
        for (const id of held.ofStep) {
          held.calls.delete(id);
          approvals.latest.delete(id);
        }
        for (const ids of Object.values(open)) ids.clear();
      },
      'text-start': ({ id }) => begin(open.text, id),
      'text-delta': ({ id }) => expect(open.text.has(id), 'a text delta belongs to a part that is open'),
      'text-end': ({ id }) => expect(open.text.delete(id), 'text-end closes a part that is open'),
      'reasoning-start': ({ id }) => begin(open.reasoning, id),
      'reasoning-delta': ({ id }) => expect(open.reasoning.has(id), 'a reasoning delta belongs to a part that is open'),
      'reasoning-end': ({ id }) => expect(open.reasoning.delete(id), 'reasoning-end closes a part that is open'),
      'tool-input-start': (chunk) => {
        state(chunk);
        open.input.add(chunk.toolCallId);
      },
      'tool-input-delta': ({ toolCallId }) =>
        expect(open.input.has(toolCallId), 'tool-input-start precedes its deltas'),
      'tool-input-available': state,
      'tool-input-error': state,
      'tool-approval-request': (chunk) => {
        if (!about(chunk)) return;
        approvals.callOf.set(chunk.approvalId, chunk.toolCallId);
        approvals.latest.set(chunk.toolCallId, chunk.approvalId);
      },
      'tool-approval-response': ({ approvalId }) =>
        expect(
          !stepped || approvals.latest.get(approvals.callOf.get(approvalId) ?? '') === approvalId,
          'an answer is to the latest request of a call that the message has',
        ),
      'tool-output-available': about,
      'tool-output-error': about,
      'tool-output-denied': about,
    },
    done: end,
    end: () => expect(!running, 'a response ends with finish, abort, error or [DONE]'),
  };
}
