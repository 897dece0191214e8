import { merge, type Observable, using } from 'rxjs';
import type { ModelEvent, SessionEvent, StrategyEvent } from '../dialects/inbrowser/schema.js';
import { type Cancelled, reportAbort, stopOnAbort } from './cancellation.js';
import type { AgentSession, AgentStrategy, Live, ModelClient, ModelRequest } from './contracts.js';
import { type Flow, whenAborted } from './flow.js';
import { type IterateOptions, toAsyncIterable } from './toAsyncIterable.js';

type Options = Pick<IterateOptions, 'limits'>;

/** Makes a `ModelClient` of a function to an Observable. An abort unsubscribes, and gives the error `aborted`. */
export function toModelClient<Event extends Live<ModelEvent>>(
  model: {
    readonly id: string;
    /** The default is `true`. */
    readonly supportsTools?: boolean;
    chat(request: ModelRequest, flow: Flow): Observable<Event>;
  },
  options?: Options,
): ModelClient<Event | Cancelled> {
  return {
    id: model.id,
    supportsTools: model.supportsTools ?? true,
    chat: (request, signal) =>
      toAsyncIterable((ready) => untilAborted(model.chat(request, { signal, ready }), signal), options),
  };
}

/** Makes an `AgentStrategy` of a function to an Observable. An abort unsubscribes, and gives the error `aborted`. */
export function toStrategy<Input, Event extends Live<StrategyEvent>>(
  strategy: { readonly id: string; run(input: Input, flow: Flow): Observable<Event> },
  options?: Options,
): AgentStrategy<Input, Event | Cancelled> {
  return {
    id: strategy.id,
    run: (input, signal) =>
      toAsyncIterable((ready) => untilAborted(strategy.run(input, { signal, ready }), signal), options),
  };
}

/**
 * Makes an `AgentSession` of a function to an Observable. An abort or `cancel()` unsubscribes, and gives the error
 * `aborted`. `cancel()` also reaches a submission that nobody has begun to read.
 */
export function toSession<Event extends Live<SessionEvent>>(
  session: { submit(prompt: string, flow: Flow): Observable<Event> },
  options?: Options,
): AgentSession<Event | Cancelled> {
  let cancellation = new AbortController();
  return {
    submit(prompt, given) {
      const causes = [given, cancellation.signal];
      return toAsyncIterable((ready) => {
        const either = new AbortController();
        const { signal } = either;
        const link = () => merge(...causes.map(whenAborted)).subscribe(() => either.abort(given?.reason));
        return using(link, () => untilAborted(session.submit(prompt, { signal, ready }), signal));
      }, options);
    },
    cancel() {
      const current = cancellation;
      cancellation = new AbortController();
      current.abort();
    },
  };
}

function untilAborted<Event extends { readonly kind: string }>(events: Observable<Event>, signal: AbortSignal) {
  return events.pipe(stopOnAbort(signal), reportAbort(signal));
}
