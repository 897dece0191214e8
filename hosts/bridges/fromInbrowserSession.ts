import type { Agent } from '../../lib/agent.js';
import { textOf } from '../../lib/codec/content.js';
import { inbrowserSession, type SessionEvent } from '../../lib/dialects/inbrowser/index.js';
import type { Live } from '../../lib/layers/contracts.js';
import { observeSession } from '../../lib/layers/observe.js';
import type { DecodedRun } from './live/decodedRun.js';
import { type LiveOptions, liveAgent } from './live/liveAgent.js';
import { promptBlocks } from './live/prompts.js';

/** What the bridge uses of an inbrowser `AgentSession`. */
export interface InbrowserSessionLike {
  submit(prompt: string, signal: AbortSignal): AsyncIterable<Live<SessionEvent>>;
  readonly id?: string;
}

/**
 * Makes an `Agent` of an inbrowser session. The session is pulled, so `ready` slows the run itself.
 * It has no hook for approvals, so the run's approver is never asked.
 */
export function fromInbrowserSession(session: InbrowserSessionLike, options: LiveOptions = {}): Agent {
  function drive(run: DecodedRun): Promise<void> {
    const events = observeSession(session, textOf(promptBlocks(run.prompt, ['text'])), run);
    return run.follow(events, (event) => run.push(event));
  }

  return liveAgent({ dialect: inbrowserSession, session: () => session.id, drive }, options);
}
