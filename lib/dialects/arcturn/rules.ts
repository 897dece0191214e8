import { dispatch, type Expect, type Rules, type Table } from '../../kit.js';
import type { AgentEvent, StreamEvent } from './schema.js';

/** A history replay has no turns, stream events or `toolStart`, so each rule applies only where its events appear. */
export function arcturnRules(expect: Expect): Rules<Partial<Table<AgentEvent, 'type'>>> {
  let running = false;
  let turn: number | undefined;
  let stream: ReturnType<typeof streamRules> | undefined;
  const calls = new Map<string, number>();
  const children = new Map<string, ReturnType<typeof arcturnRules>>();

  const inRun = () => expect(running, 'runStart comes first, and nothing of a run follows its runEnd');
  const afterMessage = (rule: string) => inRun() && expect(!stream, rule);
  const onCall = ({ toolCallId }: { toolCallId: string }) =>
    afterMessage('tools run after the messageEnd that asked for them') &&
    expect(!!calls.get(toolCallId), 'a tool event names a call that was requested and has no result yet');
  const request = (id: string) => calls.set(id, (calls.get(id) ?? 0) + 1);
  const childOf = (agentId: string) => {
    if (inRun()) expect(children.has(agentId), 'a sub-agent is started by subagentStart');
    return children.get(agentId);
  };
  const ending = 'a run ends with one runEnd';

  return {
    on: {
      runStart: () => {
        expect(!running, ending);
        running = true;
      },
      turnStart: ({ turnIndex }) => {
        if (inRun()) expect(turn === undefined, 'a turn ends before the next starts');
        turn = turnIndex;
      },
      messageStream: ({ event }) => {
        if (inRun()) expect(turn !== undefined, 'a message streams inside a turn');
        expect((event.type === 'start') === !stream, 'a message has one start, which comes first');
        if (event.type === 'start' || !stream) stream = streamRules(expect);
        stream.check(event);
      },
      messageEnd: ({ message }) => {
        inRun();
        const listed = message.content.flatMap((block) => (block.type === 'toolCall' ? block.id : []));
        for (const id of [...listed, ...(stream?.calls.filter((streamed) => !listed.includes(streamed)) ?? [])])
          request(id);
        stream = undefined;
      },
      toolStart: onCall,
      toolUpdate: onCall,
      toolEnd: (event) => {
        if (!onCall(event)) return;
        expect(event.result.toolCallId === event.toolCallId, 'toolEnd holds the result of its own call');
        const left = (calls.get(event.toolCallId) ?? 0) - 1;
        if (left > 0) calls.set(event.toolCallId, left);
        else calls.delete(event.toolCallId);
      },
      permissionRequest: inRun,
      subagentStart: ({ agentId }) => {
        if (inRun()) expect(!children.has(agentId), 'a sub-agent starts once');
        children.set(agentId, arcturnRules(expect));
      },
      subagentEvent: ({ agentId, event }) => dispatchKnown(childOf(agentId)?.on ?? {}, event),
      subagentEnd: ({ agentId }) => {
        childOf(agentId)?.end();
        children.delete(agentId);
      },
      turnEnd: ({ turnIndex }) => {
        if (afterMessage('messageEnd comes before turnEnd')) expect(turn === turnIndex, 'turnEnd closes the open turn');
        [turn, stream] = [undefined, undefined];
      },
      runEnd: ({ reason, errorMessage }) => {
        expect(running, ending);
        expect(reason === 'error' || errorMessage === undefined, 'only a run that ends in error has an errorMessage');
        // A hook that throws goes straight to runEnd.
        const closed = turn === undefined && children.size === 0;
        expect(closed || reason !== 'completed', 'a run completes only after its turn and sub-agents have ended');
        [running, turn, stream] = [false, undefined, undefined];
        children.clear();
      },
    },
    end: () => expect(!running, ending),
  };
}

/** An event nested in another may be of any type, `__proto__` included. */
function dispatchKnown(table: Parameters<typeof dispatch>[0], event: { type: string }): void {
  if (Object.hasOwn(table, event.type)) dispatch(table, event.type, event);
}

function streamRules(expect: Expect) {
  const open = new Map<number, string>();
  const calls: string[] = [];
  let ended = false;
  const start =
    (kind: string) =>
    ({ blockIndex }: { blockIndex: number }) => {
      expect(!open.has(blockIndex), 'a block starts once');
      open.set(blockIndex, kind);
    };
  const within =
    (kind: string) =>
    ({ blockIndex }: { blockIndex: number }) =>
      expect(open.get(blockIndex) === kind, `this event belongs to an open ${kind} block`);
  const terminal = () => {
    ended = true;
  };
  const on: Partial<Table<StreamEvent, 'type'>> = {
    textStart: start('text'),
    thinkingStart: start('thinking'),
    toolCallStart: start('tool call'),
    textDelta: within('text'),
    thinkingDelta: within('thinking'),
    toolCallDelta: within('tool call'),
    toolCallEnd: (event) => within('tool call')(event) && calls.push(event.id),
    blockEnd: ({ blockIndex }) => expect(open.delete(blockIndex), 'blockEnd closes an open block'),
    end: terminal,
    error: terminal,
  };
  return {
    calls,
    check(event: StreamEvent) {
      expect(!ended, "nothing streams after a message's end or error");
      dispatchKnown(on, event);
    },
  };
}
