import { type OperatorFunction, pipe, startWith, takeWhile } from 'rxjs';
import { StrategyProgress } from '../lib/dialects/inbrowser/conventions.js';
import { errorOf } from '../lib/dialects/inbrowser/encode.js';
import { inbrowserStrategy, type SessionEvent, type StrategyEvent } from '../lib/dialects/inbrowser/index.js';
import { asSessionEvent, type SessionSetup, SessionState } from '../lib/dialects/inbrowser/session.js';
import { failedWith, truncated } from '../lib/events/ending.js';
import { type CheckOptions, checkEvents } from '../lib/layers/checkEvents.js';
import type { Live } from '../lib/layers/contracts.js';
import { stateful } from './support/stateful.js';

interface StrategyToSessionOptions extends SessionSetup, CheckOptions {
  /** The default is `'turn-1'`. */
  readonly turnId?: string;
  /**
   * What a strategy gets when it stops before the `turn_complete` of a step that leaves nothing to do. The default
   * is `'error'`, as that is how a cancelled or cut-off one looks. `'complete'` is for one that ends so by design.
   */
  readonly onEarlyEnd?: 'error' | 'complete';
}

/**
 * Gives one run of a strategy as a session's events: `turn_started` on subscription, and last either `completed` or
 * `error`. A result's patches follow its `tool_finished` as `workspace_changed` and `runtime_changed`. Usage becomes
 * metrics, priced from `prices` unless it has a `costUsd` of its own.
 *
 * When the source fails, or an event is malformed, an `error` event comes first and the Observable then errors.
 *
 * @example
 * observeStrategy(strategy, input).pipe(strategyToSession({ turnId, prices }));
 * // in:  -------------custom---------text-turn_complete--|
 * // out: turn_started-strategy_event-text-turn_completed-(completed |)
 */
export function strategyToSession(
  options: StrategyToSessionOptions = {},
): OperatorFunction<Live<StrategyEvent>, SessionEvent> {
  const { turnId = 'turn-1', onEarlyEnd } = options;
  return pipe(
    takeWhile((event) => event?.kind !== 'error', true),
    stateful((emit: (event: SessionEvent) => void) => {
      const check = checkEvents<StrategyEvent>(inbrowserStrategy, options);
      const state = new SessionState(options);
      const progress = new StrategyProgress();
      let failed = false;
      const write = (event: StrategyEvent | undefined) => {
        if (!event) return;
        failed = event.kind === 'error';
        progress.note(event);
        emit(asSessionEvent(event, turnId, options));
        if (event.kind === 'tool_result') state.patch(event.result, emit);
      };
      return {
        push: (record) => write(check(record)),
        complete() {
          if (failed) return;
          if (progress.atRest || onEarlyEnd === 'complete') emit({ kind: 'completed' });
          else write(errorOf(truncated));
        },
        fail: (error) => write(errorOf(failedWith(error))),
      };
    }),
    startWith<SessionEvent>({ kind: 'turn_started', turnId }),
  );
}
