import type { Expect, Rules, Table } from '../../kit.js';
import type { Identity, MakaioEvent } from './schema.js';

interface Agent {
  running: string | undefined;
  /** The messages that have been sent and not closed. */
  readonly waiting: Set<string>;
  /** The running turn's open steps, by type and index. */
  steps: string[];
  readonly calls: Set<string>;
}

/** Each agent's events are judged apart. Adapters differ inside a turn, so the rules are those that all of them keep. */
export function makaioRules(expect: Expect): Rules<Partial<Table<MakaioEvent, 'subject'>>> {
  const agents = new Map<string, Agent>();
  const ending = 'a turn ends with turn.completed, user_message.completed or complete';

  function agentOf({ agentId }: Identity): Agent {
    const agent = agents.get(agentId) ?? { running: undefined, waiting: new Set(), steps: [], calls: new Set() };
    agents.set(agentId, agent);
    return agent;
  }

  function inTurn({ payload }: { payload: Identity }): Agent {
    const agent = agentOf(payload);
    if (expect(agent.running !== undefined, "an agent's output comes between turn.started and the turn's ending")) {
      expect((payload.messageId ?? agent.running) === agent.running, 'output has the messageId of the running turn');
    }
    return agent;
  }

  function open({ payload }: { payload: Identity }): void {
    const agent = agentOf(payload);
    expect((agent.running ?? payload.messageId) === payload.messageId, 'an agent runs one turn at a time');
    agent.running = payload.messageId;
  }

  function close({ payload }: { payload: Identity & { messageId: string } }): void {
    const agent = agentOf(payload);
    agent.waiting.delete(payload.messageId);
    if (agent.running !== payload.messageId) return;
    agent.running = undefined;
    agent.steps = [];
  }

  const onCall = (event: { payload: Identity & { toolCallId: string } }) =>
    expect(
      inTurn(event).calls.has(event.payload.toolCallId),
      'a tool event names a call that step.started or tool.use has stated',
    );

  return {
    on: {
      'agent.user_message.sent': ({ payload }) => agentOf(payload).waiting.add(payload.messageId),
      'agent.user_message.acknowledged': open,
      'agent.turn.started': open,
      'agent.message_delta': inTurn,
      'agent.reasoning_delta': inTurn,
      'agent.message': inTurn,
      'agent.reasoning': inTurn,
      'agent.usage': inTurn,
      'agent.step.started': (event) => {
        const { stepType, blockIndex, blockData } = event.payload;
        const { steps, calls } = inTurn(event);
        steps.push(`${stepType} ${blockIndex}`);
        if (blockData?.type === 'tool_use') calls.add(blockData.toolCallId);
      },
      'agent.step.finished': (event) => {
        const { stepType, blockIndex } = event.payload;
        const { steps } = inTurn(event);
        // An index of -1 means that it is unknown.
        const position = steps.findLastIndex((step) =>
          blockIndex < 0 ? step.startsWith(stepType) : step === `${stepType} ${blockIndex}`,
        );
        if (expect(position >= 0, 'step.finished closes a step.started of the same type and blockIndex'))
          steps.splice(position, 1);
      },
      'agent.tool.use': (event) => inTurn(event).calls.add(event.payload.toolCallId),
      'agent.tool.started': inTurn,
      'agent.toolApprove': inTurn,
      'agent.tool.output': onCall,
      'agent.tool.completed': (event) => onCall(event) && agentOf(event.payload).calls.delete(event.payload.toolCallId),
      'agent.turn.completed': close,
      'agent.user_message.completed': close,
      'agent.complete': close,
      'agent.idle': ({ payload }) =>
        expect(agentOf(payload).running === undefined, "idle comes after the turn's ending"),
    },
    end() {
      for (const { running, waiting } of agents.values()) {
        if (expect(running === undefined, ending)) expect(waiting.size === 0, 'every message that is sent is closed');
      }
    },
  };
}
