import type { Expect, Rules, Table } from '../../kit.js';
import { StrategyProgress } from './conventions.js';
import type { ModelEvent, SessionEvent, StrategyEvent } from './schema.js';

/** Model calls may follow one another in one stream, since nothing marks where one begins. */
export function modelRules(expect: Expect): Rules<Table<ModelEvent, 'kind'>> {
  let open = false;
  const content = () => {
    open = true;
  };
  const terminal = () => {
    open = false;
  };
  return {
    on: { text: content, thinking: content, tool_call: content, usage: terminal, error: terminal },
    end: () => expect(!open, 'a model call ends with usage or error'),
  };
}

export function strategyRules(expect: Expect): Rules<Table<StrategyEvent, 'kind'>> {
  const calls = pendingCalls(expect);
  const progress = new StrategyProgress();
  let mayEnd = true;
  const note = (event: StrategyEvent) => {
    progress.note(event);
    mayEnd = progress.atRest || event.kind === 'error';
  };
  return {
    on: {
      text: note,
      thinking: note,
      tool_call: (event) => {
        note(event);
        calls.request(event.id);
      },
      tool_result: (event) => {
        note(event);
        calls.finish(event.id);
      },
      turn_complete: note,
      custom: note,
      error: note,
    },
    end: () => expect(mayEnd, 'a run ends with error, or with the turn_complete of a step that leaves nothing to do'),
  };
}

export function sessionRules(expect: Expect): Rules<Table<SessionEvent, 'kind'>> {
  const calls = pendingCalls(expect);
  let turn: string | undefined;
  let afterResult = false;
  const inTurn = ({ turnId, kind }: { turnId?: string; kind: SessionEvent['kind'] }) => {
    if (expect(turn !== undefined, 'turn_started comes first, and nothing follows completed or error')) {
      expect(turnId === undefined || turnId === turn, 'every event of a run has the turnId of its turn_started');
    }
    afterResult = kind === 'tool_finished';
  };
  const change = () => expect(afterResult, 'a state change follows the tool_finished that caused it');
  const terminal = (event: Parameters<typeof inTurn>[0]) => {
    inTurn(event);
    turn = undefined;
  };
  const ending = 'a run ends with completed or error';
  return {
    on: {
      turn_started: ({ turnId }) => {
        expect(turn === undefined, ending);
        turn = turnId;
      },
      text: inTurn,
      thinking: inTurn,
      tool_started: (event) => {
        inTurn(event);
        calls.request(event.callId);
      },
      tool_finished: (event) => {
        inTurn(event);
        calls.finish(event.callId);
      },
      workspace_changed: change,
      runtime_changed: change,
      turn_completed: inTurn,
      strategy_event: inTurn,
      error: terminal,
      completed: terminal,
    },
    end: () => expect(turn === undefined, ending),
  };
}

/** Gemini's ids restart with every model call, so they are counted rather than required to be unique. */
function pendingCalls(expect: Expect) {
  const waiting = new Map<string, number>();
  return {
    request: (id: string) => waiting.set(id, (waiting.get(id) ?? 0) + 1),
    finish(id: string) {
      const count = waiting.get(id) ?? 0;
      expect(count > 0, 'a result answers a call that was requested and has no result yet');
      if (count > 1) waiting.set(id, count - 1);
      else waiting.delete(id);
    },
  };
}
