import type { OperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent, RunEventOf } from '../lib/events/schema.js';
import { Call } from '../lib/events/state.js';
import { stateful } from './support/stateful.js';

/** A tool call and its answer. */
export interface ToolExchange {
  readonly call: RunEventOf<'tool.call'>;
  /** Absent when the call was never answered. */
  readonly result?: RunEventOf<'tool.result'>;
  /** 0 for the top-level agent, 1 for its sub-agents, and so on. */
  readonly depth: number;
}

/**
 * Emits each tool call once, with its result, when the result comes. A call that gets none is emitted alone once it
 * no longer can: the next run may still answer it, so that is when that run, or the source, ends. A call whose
 * arguments were cut off was never made, and is left out.
 *
 * @example
 * events.pipe(toolCalls());
 * // in:  -call:a-call:b-result:b---run.end-|
 * // out: ---------------[b, result]--------([a] |)
 */
export function toolCalls(): OperatorFunction<RunEvent, ToolExchange> {
  return stateful((emit) => {
    const requests = new WeakMap<Call, ToolExchange>();
    /** What the latest top-level run left pending. The lifecycle takes out those that the next run adopts. */
    let inherited: ReadonlyMap<string, Call> = new Map();
    /** What sub-agents left pending, until a run starts that does not resume theirs. */
    const suspended: ReadonlyMap<string, Call>[] = [];

    const settle = (call: Call, result?: RunEventOf<'tool.result'>) => {
      const request = requests.get(call);
      if (request) emit(result ? { ...request, result } : request);
    };
    const giveUp = (calls: ReadonlyMap<string, Call>) => {
      for (const call of calls.values()) settle(call);
    };
    const follower = new Follower((run) => (event, subject) => {
      if (!run) return;
      if (subject instanceof Call) {
        if (event.type === 'tool.call') requests.set(subject, { call: event, depth: run.depth });
        else if (event.type === 'tool.result') settle(subject, event);
      } else if (event.type === 'run.start') {
        if (!run.parent && event.resumes === undefined) suspended.splice(0).forEach(giveUp);
      } else if (event.type === 'run.end' && !run.parent) {
        giveUp(inherited);
        inherited = run.calls;
      } else if (event.type === 'run.end' && run.calls.size > 0) suspended.push(run.calls);
    });
    const finish = () => {
      follower.complete();
      [...suspended, inherited].forEach(giveUp);
    };
    return { push: (event) => follower.push(event), complete: finish, fail: finish };
  });
}
