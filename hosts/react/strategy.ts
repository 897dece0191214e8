import { defer, Observable, tap } from 'rxjs';
import type { Approver } from '../../lib/agent.js';
import type { StrategyEvent } from '../../lib/dialects/inbrowser/schema.js';
import { type SessionSetup, SessionState } from '../../lib/dialects/inbrowser/session.js';
import type { AgentStrategy } from '../../lib/layers/contracts.js';
import { type Flow, whenAborted } from '../../lib/layers/flow.js';
import { toStrategy } from '../../lib/layers/present.js';
import { askApprover } from '../bridges/live/askApprover.js';
import { type History, messagesOf } from './history.js';
import type { Gate } from './job.js';
import { Loop, type LoopSetting } from './loop.js';
import { type ReactOptions, Setup } from './setup.js';

export interface ReactInput extends Pick<SessionSetup, 'workspace' | 'runtime'> {
  readonly prompt: string;
  /** What was said before the prompt. */
  readonly history?: History;
  /** Without it, a call that needs approval is denied. */
  readonly approve?: Approver;
}

export interface ReactStrategy extends AgentStrategy<ReactInput, StrategyEvent> {
  /** `run` as a cold Observable. It never errors: a failure is an `error` event. */
  observe(input: ReactInput, flow?: Flow): Observable<StrategyEvent>;
}

/**
 * The ReAct loop as a strategy: it calls the model, runs the tools that it asks for, and repeats until the model
 * answers without one. It keeps nothing between runs; `createReactSession` adds a history.
 */
export function createReactStrategy(options: ReactOptions): ReactStrategy {
  const setup = new Setup(options);
  const observe = (input: ReactInput, flow: Flow = {}) =>
    defer(() => {
      const setting = { messages: messagesOf(input.history ?? []), state: new SessionState(input) };
      return react(setup, input.prompt, { ...flow, ...setting, gate: gateOf(input.approve, 'react') });
    });
  return { ...toStrategy({ id: 'react', run: observe }), observe };
}

interface ReactSetting extends Flow, Pick<LoopSetting, 'messages' | 'state' | 'gate'> {
  /** Cancels the run, as `signal` does. */
  readonly controller?: AbortController;
}

/** Adds a prompt to `messages` and runs the loop. Unsubscribing aborts the model, the approver and the tools. */
export function react(setup: Setup, prompt: string, setting: ReactSetting): Observable<StrategyEvent> {
  return new Observable((subscriber) => {
    if (typeof prompt !== 'string') throw new TypeError('The prompt must be a string.');
    const { signal, controller = new AbortController() } = setting;
    const abort = () => controller.abort(signal?.reason);
    subscriber.add(whenAborted(signal).subscribe(abort));
    setting.messages.push({ role: 'user', text: prompt });
    const events = new Loop(setup, { ...setting, signal: controller.signal, abort }).events();
    return events.pipe(tap({ unsubscribe: abort })).subscribe(subscriber);
  });
}

/** Asks an approver directly, where no event reports the request. */
export function gateOf(approve: Approver | undefined, idPrefix: string): Gate {
  let requests = 0;
  return ({ checkEdit, ...request }, signal) =>
    askApprover(approve, { ...request, id: `${idPrefix}.approval.${++requests}`, signal }, checkEdit);
}
