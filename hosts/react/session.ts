import { defer, type Observable, tap } from 'rxjs';
import type { Agent, Approver, RunOptions } from '../../lib/agent.js';
import { textOf } from '../../lib/codec/content.js';
import {
  inbrowserSession,
  type RuntimeState,
  type SessionEvent,
  type Workspace,
} from '../../lib/dialects/inbrowser/index.js';
import { type SessionSetup, SessionState } from '../../lib/dialects/inbrowser/session.js';
import type { AgentSession, ModelMessage } from '../../lib/layers/contracts.js';
import type { Flow } from '../../lib/layers/flow.js';
import { toSession } from '../../lib/layers/present.js';
import { strategyToSession } from '../../operators/strategyToSession.js';
import { BusyError } from '../bridges/live/busyError.js';
import type { DecodedRun } from '../bridges/live/decodedRun.js';
import { liveAgent } from '../bridges/live/liveAgent.js';
import { type History, messagesOf } from './history.js';
import type { Gate } from './job.js';
import { type ReactOptions, Setup } from './setup.js';
import { gateOf, react } from './strategy.js';

export interface ReactSessionOptions extends ReactOptions, SessionSetup {
  /** What was said before this session began. */
  readonly history?: History;
  /** Decides the calls that need approval, unless a run has an approver of its own. Without either they are denied. */
  readonly approve?: Approver;
  /** Begins the ids of its turns and runs. The default is `'react'`. */
  readonly idPrefix?: string;
}

/** One conversation with three faces: `run` gives run events, and `submit` and `observe` give session events. */
export interface ReactSession extends Agent, AgentSession<SessionEvent> {
  /** `submit` as a cold Observable. A failed run is an `error` event. */
  observe(prompt: string, options?: Pick<RunOptions, 'signal' | 'approve' | 'ready'>): Observable<SessionEvent>;
  /** A copy of the conversation, without the system prompt or the step in progress. It can seed another session. */
  readonly history: ModelMessage[];
  readonly workspace: Workspace;
  readonly runtime: RuntimeState;
}

/**
 * A conversation with a model that can call tools. It takes one prompt at a time, and refuses another with a
 * `BusyError`. A run that fails or is cancelled stays in the history as far as it came.
 *
 * @example
 * const session = createReactSession({ model, tools: [weather] });
 * for await (const event of session.submit('Will it rain in Oslo?')) show(event);
 */
export function createReactSession(options: ReactSessionOptions): ReactSession {
  const { prices, idPrefix = 'react' } = options;
  const setup = new Setup(options);
  const state = new SessionState(options);
  const messages = messagesOf(options.history ?? []);
  let active: AbortController | undefined;
  let turns = 0;

  const turn = (prompt: string, { signal, ready }: Flow, gateFor: (turnId: string) => Gate) =>
    defer(() => {
      if (active) throw new BusyError();
      const controller = new AbortController();
      const turnId = `${idPrefix}-${++turns}`;
      const release = () => {
        if (active === controller) active = undefined;
      };
      active = controller;
      return react(setup, prompt, { signal, ready, controller, messages, state, gate: gateFor(turnId) }).pipe(
        strategyToSession({ turnId, prices, workspace: state.workspace, runtime: state.runtime }),
        // The session is free by the time that its subscriber hears of the ending.
        tap({ next: ({ kind }) => (kind === 'completed' || kind === 'error') && release(), finalize: release }),
      );
    });

  const observe: ReactSession['observe'] = (prompt, { approve = options.approve, ...flow } = {}) =>
    turn(prompt, flow, (turnId) => gateOf(approve, turnId));

  async function drive(run: DecodedRun): Promise<void> {
    if (run.prompt.some(({ type }) => type !== 'text')) {
      throw new TypeError('The prompt has an image or an attachment, and a ModelClient takes only text.');
    }
    const events = turn(textOf(run.prompt), run, () => (question) => run.request(question));
    await run.follow(events, (event) => run.push(event));
  }

  const agent = liveAgent({ dialect: inbrowserSession, drive }, { idPrefix });
  const session = toSession({ submit: observe });
  return {
    observe,
    submit: session.submit,
    run: (prompt, given) => agent.run(prompt, { ...given, approve: given?.approve ?? options.approve }),
    capabilities: () => ({ model: setup.client.id, tools: [...setup.tools.keys()] }),
    cancel() {
      const running = active;
      session.cancel();
      running?.abort();
    },
    get history() {
      return messagesOf(messages);
    },
    get workspace() {
      return state.workspace;
    },
    get runtime() {
      return state.runtime;
    },
  };
}
