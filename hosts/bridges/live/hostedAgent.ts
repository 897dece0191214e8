import { lastValueFrom, takeUntil, tap } from 'rxjs';
import type { Agent } from '../../../lib/agent.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { type LiveOptions, oneAtATime } from './liveAgent.js';
import { LiveRun } from './liveRun.js';

/**
 * Any `Agent`, as a host may rely on it. It may have been written by hand, and ignore `ready` or its signal, throw,
 * or stop half-way: here each run still has one start, its prompt and one ending, and keeps to the host's pace.
 */
export function hostedAgent(agent: Agent, options: LiveOptions = {}): Agent {
  async function drive(run: LiveRun): Promise<void> {
    const { prompt, signal, ready } = run;
    const [only] = prompt;
    const events = agent.run(prompt.length === 1 && only?.type === 'text' ? only.text : prompt, {
      ...run.options,
      signal,
      ready,
    });
    const emit = tap((event: RunEvent) => run.emit(event));
    await lastValueFrom(events.pipe(takeUntil(run.over), emit), { defaultValue: undefined });
  }
  return oneAtATime((setting) => new LiveRun(setting), drive, options);
}
