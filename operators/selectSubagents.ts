import type { MonoTypeOperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { OpenRun } from '../lib/events/openRun.js';
import type { RunEvent, RunEventOf } from '../lib/events/schema.js';
import { stateful } from './support/stateful.js';

/**
 * Keeps only the sub-agents that `where` accepts (by default, all of them), each as a top-level run with its own
 * sub-agents under it. `depth` is 1 for a child of the top-level agent.
 *
 * @example
 * events.pipe(selectSubagents((start) => start.agent === 'researcher'));
 * // in:  -tool.call-child:run.start-child:x-child:run.end-tool.result-|
 * // out: -----------run.start-------x-------run.end-------------------|
 */
export function selectSubagents(
  where: (start: RunEventOf<'run.start'>, depth: number) => boolean = () => true,
): MonoTypeOperatorFunction<RunEvent> {
  return stateful((emit) => {
    const kept = new WeakSet<OpenRun>();
    return new Follower((run) => {
      const nested = run?.parent && kept.has(run.parent);
      if (!run?.parent || !(nested || where(run.start, run.depth))) return () => {};
      kept.add(run);
      if (nested) return emit;
      // Top-level runs that overlap are told apart by their agents.
      const { parent: _, agent = run.id, ...start } = run.start;
      return (event) => emit(event === run.start ? { ...start, agent } : event);
    });
  });
}
