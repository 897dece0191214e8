import { type Observable, takeUntil } from 'rxjs';
import type { ModelEvent, SessionEvent, StrategyEvent } from '../dialects/inbrowser/schema.js';
import { type Cancelled, reportAbort } from './cancellation.js';
import type { AgentStrategy, Live, ModelClient, ModelRequest } from './contracts.js';
import { type Flow, whenAborted } from './flow.js';
import { fromAsyncIterable } from './fromAsyncIterable.js';

/**
 * The model layer: each subscription is one `client.chat`. Unsubscribing aborts it.
 * Aborting `flow.signal` ends the stream at once, with the error event `aborted`.
 */
export function observeModel<Event extends Live<ModelEvent>>(
  client: Pick<ModelClient<Event>, 'chat'>,
  request: ModelRequest,
  flow: Flow = {},
): Observable<Event | Cancelled> {
  return fromAsyncIterable((signal) => client.chat(request, signal), flow).pipe(
    takeUntil(whenAborted(flow.signal)),
    reportAbort(flow.signal),
  );
}

/**
 * The strategy layer: each subscription is one `strategy.run`. Unsubscribing aborts it.
 * After `flow.signal` aborts, the strategy may still report its tools and usage, and then comes the error `aborted`.
 */
export function observeStrategy<Input, Event extends Live<StrategyEvent>>(
  strategy: Pick<AgentStrategy<Input, Event>, 'run'>,
  input: Input,
  flow: Flow = {},
): Observable<Event | Cancelled> {
  return fromAsyncIterable((signal) => strategy.run(input, signal), flow).pipe(reportAbort(flow.signal));
}

/**
 * The session layer: each subscription is one `session.submit`. Unsubscribing aborts it.
 * After `flow.signal` aborts, the stream ends with the error `aborted`, even if the session says `completed`.
 */
export function observeSession<Event extends Live<SessionEvent>>(
  session: { submit(prompt: string, signal: AbortSignal): AsyncIterable<Event> },
  prompt: string,
  flow: Flow = {},
): Observable<Event | Cancelled> {
  return fromAsyncIterable((signal) => session.submit(prompt, signal), flow).pipe(reportAbort(flow.signal));
}
