import type { Expect, Rules, Table } from '../../kit.js';
import type { AnyPiEvent, AssistantMessage, AssistantMessageEvent, Message } from './schema.js';

/** One set of rules for the three shapes: those about markers apply from `agent_start` to `agent_end`. */
export function piRules(expect: Expect): Rules<Partial<Table<AnyPiEvent, 'type'>>> {
  let [marked, inAgent, inTurn, retrying] = [false, false, false, false];
  /** Without markers: whether the run is still owed an assistant message. */
  let owed = false;
  let openRole: string | undefined;
  let streamedCalls: string[] = [];
  const blocks = new Map<number, string>();
  const calls = new Map<string, { requested: number; started: number; running: number }>();

  const inRun = () => expect(inAgent || !marked, 'messages and tools come between agent_start and agent_end');
  const betweenMessages = () => inRun() && expect(openRole === undefined, 'a message ends before anything else starts');
  const request = (id: string) => {
    const call = calls.get(id) ?? { requested: 0, started: 0, running: 0 };
    calls.set(id, { ...call, requested: call.requested + 1 });
  };
  const callOf = (id: string) => {
    expect(calls.has(id), 'a tool event or result names a call that was requested and has no result yet');
    return calls.get(id);
  };
  const execution = (rule: string, change: number) => (event: { toolCallId: string; parentToolCallId?: string }) => {
    const call = betweenMessages() && event.parentToolCallId === undefined ? callOf(event.toolCallId) : undefined;
    if (!call || !expect(change > 0 ? call.running < call.requested : call.running > 0, rule)) return;
    call.running += change;
    call.started += Math.max(change, 0);
  };

  function startMessage(message: Message): void {
    const isTurnMessage = message.role === 'assistant' || message.role === 'user';
    if (!isTurnMessage && message.role !== 'toolResult' && message.role !== 'system') return;
    // A failure leaves the draft before it unclosed, and so does a cancellation in the five-event loop.
    const breaksOff = message.role === 'assistant' ? fails(message) : message.role === 'user' && !marked;
    if (openRole === 'assistant' && breaksOff) openRole = undefined;
    if (betweenMessages() && isTurnMessage) expect(inTurn || !marked, 'user and assistant messages come inside a turn');
    openRole = message.role;
    owed ||= isTurnMessage;
    blocks.clear();
    streamedCalls = [];
  }

  function endMessage(message: Message): void {
    if (!['assistant', 'user', 'toolResult', 'system'].includes(message.role)) return;
    expect(openRole === message.role, 'message_end closes the message that message_start opened');
    openRole = undefined;
    if (message.role === 'assistant') {
      const ids = message.content.flatMap((block) => (block.type === 'toolCall' ? block.id : []));
      for (const id of [...ids, ...streamedCalls.filter((streamed) => !ids.includes(streamed))]) request(id);
      owed = ids.length > 0 && !fails(message) && message.stopReason !== 'length';
      expect(message.stopReason !== 'pending', 'a message that has ended is not pending');
    } else if (message.role === 'toolResult') {
      const call = callOf(message.toolCallId);
      // The five-event loop skips a call only when the run is over, and sends nothing more.
      if (call && call.started === 0) owed = false;
      if (call && --call.requested === 0) calls.delete(message.toolCallId);
    }
  }

  function update(event: AssistantMessageEvent): void {
    if (!expect(openRole === 'assistant', 'message_update comes inside an assistant message')) return;
    if (!('contentIndex' in event)) return;
    const [kind, phase] = event.type.split('_');
    const { contentIndex } = event;
    if (event.type === 'toolcall_end') streamedCalls.push(event.toolCall.id);
    if (phase === 'start') expect(!blocks.has(contentIndex), 'a block starts once');
    else expect(blocks.get(contentIndex) === kind, `this event belongs to an open ${kind} block`);
    blocks.set(contentIndex, phase === 'end' ? 'ended' : (kind ?? ''));
  }

  const ending = 'a run that began with agent_start ends with agent_end';
  return {
    on: {
      agent_start: () => {
        expect(!inAgent, ending);
        [marked, inAgent, inTurn, retrying, openRole] = [true, true, false, false, undefined];
      },
      turn_start: () => {
        if (expect(inAgent, 'a turn comes after agent_start')) expect(!inTurn, 'a turn ends before the next starts');
        inTurn = true;
      },
      message_start: ({ message }) => startMessage(message),
      message_update: ({ assistantMessageEvent }) => update(assistantMessageEvent),
      message_end: ({ message }) => endMessage(message),
      tool_execution_start: execution('a tool starts once', 1),
      tool_execution_update: execution('a tool is updated while it runs', 0),
      tool_execution_end: execution('tool_execution_end follows tool_execution_start', -1),
      turn_end: () => {
        if (betweenMessages()) expect(inTurn, 'turn_end closes the open turn');
        [inTurn, openRole] = [false, undefined];
      },
      agent_end: ({ messages, willRetry = false }) => {
        const last = messages.at(-1);
        expect(inAgent, 'agent_end closes the run that agent_start opened');
        // When its loop throws, pi 0.73 goes straight here.
        expect(!inTurn || (last?.role === 'assistant' && fails(last)), 'a turn ends before its run does');
        [inAgent, inTurn, retrying, owed, openRole] = [false, false, willRetry, false, undefined];
      },
      agent_settled: () => {
        expect(!inAgent, 'agent_settled comes after agent_end');
        [retrying, owed, openRole] = [false, false, undefined];
      },
    },
    end() {
      if (marked) expect(!inAgent && !retrying, inAgent ? ending : 'a retry that was announced takes place');
      else expect(!owed, 'a run ends with an assistant message that fails or calls no tool');
    },
  };
}

function fails({ stopReason }: AssistantMessage): boolean {
  return stopReason === 'error' || stopReason === 'aborted';
}
