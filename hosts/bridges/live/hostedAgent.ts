import type { Agent, Approver } from '../../../lib/agent.js';
import type { EncodeOptions } from '../../../lib/codec/encode/encoding.js';
import { type LiveOptions, oneAtATime } from './liveAgent.js';
import { LiveRun, type RunSetting } from './liveRun.js';
import { plainPrompt } from './prompts.js';

/** What every `as…` function takes, beside its encoder's own options. */
export interface HostOptions extends EncodeOptions, Pick<LiveOptions, 'abortGraceMs'> {
  /** Answers the agent's requests to run a tool. Without it each is denied, unless the agent has its own approver. */
  readonly approve?: Approver;
}

interface HostedAgent extends Agent {
  /** The latest run, which may have ended. */
  readonly latest: LiveRun | undefined;
}

/**
 * Any `Agent`, as a host may rely on it. It may have been written by hand, and ignore `ready` or its signal, throw,
 * or stop half-way: here each run still has one start, its prompt and one ending, and keeps to the host's pace.
 */
export function hostedAgent(agent: Agent, options: LiveOptions = {}): HostedAgent {
  let latest: LiveRun | undefined;

  function create(setting: RunSetting): LiveRun {
    latest = new LiveRun(setting);
    return latest;
  }

  async function drive(run: LiveRun): Promise<void> {
    const { prompt, signal, ready } = run;
    await run.follow(agent.run(plainPrompt(prompt), { ...run.options, signal, ready }), (event) => run.emit(event));
  }

  return {
    ...oneAtATime(create, drive, options),
    get latest() {
      return latest;
    },
  };
}

export interface IsolationOptions {
  /** Receives what an isolated listener throws or rejects with. Without it that is dropped. */
  readonly onListenerError?: (error: unknown) => void;
}
