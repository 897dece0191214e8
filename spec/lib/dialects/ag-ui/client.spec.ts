// What the dialect takes for granted about @ag-ui/client.
import { HttpAgent, verifyEvents } from '@ag-ui/client';
import { EventSchemas } from '@ag-ui/core/schemas';
import fc from 'fast-check';
import { from } from 'rxjs';
import { expect, it } from 'vitest';
import { callInput, emit, script } from '../../../../hosts/testing/index.js';
import { agUi, agUiEvent } from '../../../../lib/dialects/ag-ui/index.js';
import { seeded } from '../../../support/arbitraries.js';
import { framed } from '../../../support/clients.js';
import { violations } from '../../../support/run.js';

const ids = { threadId: 't', runId: 'r' };

it('names every field of every event', () => {
  const fieldsOf = (union) =>
    Object.fromEntries(union.def.options.map(({ shape }) => [shape.type.def.values[0], Object.keys(shape).sort()]));
  expect(fieldsOf(agUiEvent)).toEqual(fieldsOf(EventSchemas));
});

it('agrees with the client on which agent a message, a call or an activity belongs to', () => {
  const id = fc.constantFrom('a', 'b');
  const owner = fc.constantFrom({}, { subagentRunId: 's' });
  const moves = [
    (messageId, _, by) => [
      { type: 'TEXT_MESSAGE_START', messageId, ...by },
      { type: 'TEXT_MESSAGE_END', messageId },
    ],
    (parentMessageId, toolCallId, by) => [
      { type: 'TOOL_CALL_START', toolCallId, toolCallName: 'read', parentMessageId, ...by },
      { type: 'TOOL_CALL_END', toolCallId },
    ],
    (messageId, toolCallId, by) => [{ type: 'TOOL_CALL_RESULT', messageId, toolCallId, content: '', ...by }],
    (messageId, other, by) => [
      { type: 'ACTIVITY_SNAPSHOT', messageId, activityType: 'plan', content: {}, replace: other === 'a', ...by },
    ],
    (messageId, _, by) => [{ type: 'ACTIVITY_DELTA', messageId, activityType: 'plan', patch: [], ...by }],
  ];
  const move = fc.tuple(fc.constantFrom(...moves), id, id, owner).map(([make, ...given]) => make(...given));
  fc.assert(
    fc.property(fc.array(move, { minLength: 3, maxLength: 6 }), (made) => {
      const events = [{ type: 'RUN_STARTED', ...ids }, ...made.flat(), { type: 'RUN_FINISHED', ...ids }];
      let isRefused = false;
      from(events)
        .pipe(verifyEvents())
        .subscribe({ error: () => (isRefused = true) });
      expect(violations(agUi, events).length > 0).toBe(isRefused);
    }),
    seeded(2000),
  );
});

it('is told that a call was cut off only by its metadata, since it lists any call with no result as pending', async () => {
  const events = script(agUi, callInput('read', '{"a'), emit({ type: 'response.end', stop: 'length' }));
  const agent = new HttpAgent({ url: 'http://127.0.0.1/', fetch: async () => new Response(framed(agUi, events)) });
  const pending = [];
  await agent.runAgent(
    {},
    { onRunFinishedEvent: ({ pendingToolCallIds }) => void pending.push(...pendingToolCallIds) },
  );
  expect(agent.messages[0].toolCalls).toMatchObject([{ id: pending[0], metadata: { 'agent-rx': { cut: true } } }]);
});
