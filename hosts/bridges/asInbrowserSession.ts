import { tap } from 'rxjs';
import type { Agent } from '../../lib/agent.js';
import type { RuntimeState, SessionEvent, SessionOptions, Workspace } from '../../lib/dialects/inbrowser/index.js';
import { inbrowserSession } from '../../lib/dialects/inbrowser/index.js';
import { SessionState } from '../../lib/dialects/inbrowser/session.js';
import type { AgentSession } from '../../lib/layers/contracts.js';
import { toAsyncIterable } from '../../lib/layers/toAsyncIterable.js';
import { encode } from '../../operators/encode.js';
import { type HostOptions, hostedAgent } from './live/hostedAgent.js';

/** An `Agent` with the interface of an inbrowser session. */
export interface InbrowserHost extends AgentSession<SessionEvent> {
  readonly workspace: Workspace;
  readonly runtime: RuntimeState;
}

export interface AsInbrowserOptions extends HostOptions, SessionOptions {}

/**
 * Presents any `Agent` as an inbrowser session. Nothing runs until a submission is read, and then only as fast as it is
 * read; leaving the loop aborts the run. It ends with `completed` or `error`, whose message is `aborted` after a cancel.
 * Reading one during another throws a `BusyError`.
 */
export function asInbrowserSession(agent: Agent, options: AsInbrowserOptions = {}): InbrowserHost {
  const hosted = hostedAgent(agent, options);
  const state = new SessionState(options);
  let cancels = 0;

  const keepState = tap((event: SessionEvent) => {
    if (event.kind === 'workspace_changed') state.workspace = event.workspace;
    if (event.kind === 'runtime_changed') state.runtime = event.runtime;
  });

  return {
    submit(prompt, given) {
      const cancelsBefore = cancels;
      return toAsyncIterable((ready) => {
        // `cancel()` also reaches a submission that nobody has begun to read.
        const signal = cancels === cancelsBefore ? given : AbortSignal.abort();
        const { workspace, runtime } = state;
        return hosted
          .run(prompt, { approve: options.approve, signal, ready })
          .pipe(encode(inbrowserSession, { ...options, workspace, runtime }), keepState);
      }, options);
    },
    cancel() {
      cancels++;
      hosted.latest?.abort();
    },
    get workspace() {
      return state.workspace;
    },
    get runtime() {
      return state.runtime;
    },
  };
}
