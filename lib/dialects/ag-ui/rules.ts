import { dispatch, type Expect, type Rules, type Table } from '../../kit.js';
import { expanding, type PlainEvent } from './expand.js';
import type { AnyAgUiEvent, Message } from './schema.js';

const ending = 'a run ends with RUN_FINISHED or RUN_ERROR';

/** The order that `@ag-ui/client` enforces, and one rule that it does not: a run has an ending. */
export function agUiRules(expect: Expect): Rules<Table<AnyAgUiEvent, 'type'>> {
  let phase: 'before' | 'running' | 'finished' | 'failed' = 'before';
  let rows = runRules(expect);

  function check(event: PlainEvent): void {
    const { type } = event;
    if (type === 'RUN_STARTED') {
      expect(phase !== 'running', ending);
      phase = 'running';
      rows = runRules(expect);
    } else if (type === 'RUN_ERROR') {
      expect(phase !== 'failed', 'only a new run follows RUN_ERROR');
      phase = 'failed';
    } else if (!expect(phase === 'running', 'RUN_STARTED comes first, and nothing of a run follows its ending')) return;
    dispatch(rows, type, event);
    if (type === 'RUN_FINISHED') phase = 'finished';
  }

  return { on: expanding(check, (rule) => expect(false, rule)), end: () => expect(phase !== 'running', ending) };
}

function runRules(expect: Expect): Partial<Table<PlainEvent, 'type'>> {
  const text = brackets('a text message', expect);
  const reasoning = brackets('a reasoning message', expect);
  const spans = brackets('a reasoning span', expect, reasoning.owners);
  const activities = brackets('an activity', expect);
  const calls = brackets('a tool call', expect);
  const steps = brackets('a step', expect);
  const subagents = brackets('a sub-agent', expect);
  const stepId = (event: { subagentRunId?: string; stepName: string }) =>
    JSON.stringify([event.subagentRunId, event.stepName]);

  const seed = (messages: readonly Message[] = []) => {
    for (const message of messages) {
      const { id, role, subagentRunId } = message;
      (role === 'activity' ? activities : role === 'reasoning' ? reasoning : text).owners.set(id, subagentRunId);
      if (role === 'assistant') for (const call of message.toolCalls ?? []) calls.owners.set(call.id, subagentRunId);
    }
  };

  return {
    RUN_STARTED: ({ input }) => seed(input?.messages),
    MESSAGES_SNAPSHOT: ({ messages }) => seed(messages),
    RUN_FINISHED: () => {
      for (const kind of [text, reasoning, spans, calls, steps, subagents]) kind.finish();
    },
    STEP_STARTED: (event) => steps.start(stepId(event)),
    STEP_FINISHED: (event) => steps.end(stepId(event)),
    TEXT_MESSAGE_START: (event) => text.start(event.messageId, event.subagentRunId),
    TEXT_MESSAGE_CONTENT: (event) => text.within(event.messageId, event.subagentRunId),
    TEXT_MESSAGE_END: (event) => text.end(event.messageId, event.subagentRunId),
    REASONING_START: (event) => spans.start(event.messageId, event.subagentRunId),
    REASONING_END: (event) => spans.end(event.messageId, event.subagentRunId),
    REASONING_MESSAGE_START: (event) => reasoning.start(event.messageId, event.subagentRunId),
    REASONING_MESSAGE_CONTENT: (event) => reasoning.within(event.messageId, event.subagentRunId),
    REASONING_MESSAGE_END: (event) => reasoning.end(event.messageId, event.subagentRunId),
    REASONING_ENCRYPTED_VALUE: ({ subtype, entityId, subagentRunId }) => {
      const kind = subtype === 'tool-call' ? calls : text.owners.has(entityId) ? text : reasoning;
      kind.owned(entityId, subagentRunId);
    },
    TOOL_CALL_START: ({ toolCallId, parentMessageId = '', subagentRunId }) => {
      text.owned(parentMessageId, subagentRunId);
      const owner = subagentRunId ?? text.owners.get(parentMessageId);
      const isAtTop = owner === undefined && text.owners.has(parentMessageId);
      expect(!isAtTop || calls.owners.get(toolCallId) === undefined, 'a tool call stays with the agent that began it');
      calls.start(toolCallId, owner);
    },
    TOOL_CALL_ARGS: (event) => calls.within(event.toolCallId, event.subagentRunId),
    TOOL_CALL_END: (event) => calls.end(event.toolCallId, event.subagentRunId),
    TOOL_CALL_RESULT: (event) => text.owners.set(event.messageId, event.subagentRunId),
    ACTIVITY_SNAPSHOT: ({ messageId, subagentRunId, replace = true }) => {
      if (replace || !activities.owners.has(messageId)) activities.owners.set(messageId, subagentRunId);
    },
    ACTIVITY_DELTA: (event) => activities.owned(event.messageId, event.subagentRunId),
    SUBAGENT_STARTED: ({ subagentRunId, parentSubagentRunId: parent }) => {
      expect(parent === undefined || subagents.owners.has(parent), "a sub-agent's parent has started");
      if (expect(!subagents.owners.has(subagentRunId), "a sub-agent's id is used once in a run")) {
        subagents.start(subagentRunId);
      }
    },
    SUBAGENT_FINISHED: (event) => subagents.end(event.subagentRunId),
    SUBAGENT_ERROR: (event) => subagents.end(event.subagentRunId),
  };
}

/** The rules of one kind of thing that starts and ends. `owners` says which sub-agent each id belongs to. */
function brackets(what: string, expect: Expect, owners = new Map<string, string | undefined>()) {
  const open = new Set<string>();
  const owned = (id: string, tag?: string) =>
    expect(
      tag === undefined || !owners.has(id) || owners.get(id) === tag,
      `${what} stays with the agent that began it`,
    );
  const within = (id: string, tag?: string) =>
    expect(open.has(id), `this event belongs to ${what} that is open`) && owned(id, tag);
  return {
    owners,
    owned,
    within,
    start(id: string, tag?: string): void {
      if (expect(!open.has(id), `${what} that is open is not started again`)) owned(id, tag);
      open.add(id);
      if (!owners.has(id)) owners.set(id, tag);
    },
    end(id: string, tag?: string): void {
      within(id, tag);
      open.delete(id);
    },
    finish: () => expect(open.size === 0, `${what} ends before RUN_FINISHED`),
  };
}
