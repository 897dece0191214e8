import { defer, isObservable, type Observable, Subscription, takeWhile } from 'rxjs';
import { type Limits, resolveLimits } from '../limits.js';
import { type DeltaField, EventQueue } from './eventQueue.js';
import type { Flow } from './flow.js';

type Ready = NonNullable<Flow['ready']>;

export interface IterateOptions {
  /** `held` bounds the events that wait for the reader, and `recordBytes` the text that is merged into them. */
  readonly limits?: Partial<Limits>;
  /** Says which events may be merged. The default knows run events and the model, strategy and session layers. */
  readonly deltaField?: DeltaField;
}

const done = { done: true, value: undefined } as const;

/**
 * Makes an async iterable of an Observable. Each iteration subscribes at its first pull, and leaving the loop
 * unsubscribes at once, even while a pull waits. A failure is thrown after the events that came before it.
 *
 * Given a function, it passes `ready`, and a source that waits on that produces only what is asked for. A source
 * that does not wait fills a queue, in which adjacent deltas are merged once it grows long. When the queue is full
 * the source is unsubscribed, and the reader gets all that was queued and then a `LimitError`.
 *
 * @example
 * for await (const event of toAsyncIterable((ready) => agent.run('Hello', { ready }))) await send(event);
 */
export function toAsyncIterable<Event>(
  source: Observable<Event> | ((ready: Ready) => Observable<Event>),
  options: IterateOptions = {},
): AsyncIterable<Event> {
  const limits = resolveLimits(options.limits);
  const open = (ready: Ready) => (isObservable(source) ? source : defer(() => source(ready)));
  return { [Symbol.asyncIterator]: () => new Reader(open, new EventQueue(limits, options.deltaField)) };
}

class Reader<Event> implements AsyncIterableIterator<Event> {
  private readonly open: (ready: Ready) => Observable<Event>;
  private readonly queue: EventQueue<Event>;
  private readonly subscription = new Subscription();
  /** The pulls that wait for an event. There are none while the queue holds one. */
  private readonly pulls: ((result: IteratorResult<Event> | Promise<IteratorResult<Event>>) => void)[] = [];
  private started = false;
  private failure: { readonly error: unknown } | undefined;
  private demand: Promise<void> | undefined;
  private signalDemand: (() => void) | undefined;

  constructor(open: (ready: Ready) => Observable<Event>, queue: EventQueue<Event>) {
    this.open = open;
    this.queue = queue;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Event>> {
    const queued = this.queue.shift();
    if (queued) return Promise.resolve({ done: false, value: queued.value });
    if (this.subscription.closed) return this.ending();
    return new Promise((resolve) => {
      this.pulls.push(resolve);
      if (this.started) this.wakeSource();
      else this.start();
    });
  }

  async return(): Promise<IteratorResult<Event>> {
    this.queue.clear();
    this.failure = undefined;
    this.close();
    return done;
  }

  private readonly ready: Ready = () => {
    if (this.pulls.length > 0 || this.subscription.closed) return undefined;
    this.demand ??= new Promise((resolve) => {
      this.signalDemand = resolve;
    });
    return this.demand;
  };

  private wakeSource(): void {
    this.signalDemand?.();
    this.demand = this.signalDemand = undefined;
  }

  private start(): void {
    this.started = true;
    // A throw in `takeWhile` also stops a synchronous source, which no teardown can reach before `subscribe` returns.
    const events = this.open(this.ready).pipe(takeWhile((event) => this.take(event)));
    this.subscription.add(
      events.subscribe({ error: (error: unknown) => this.close({ error }), complete: () => this.close() }),
    );
  }

  private take(value: Event): boolean {
    if (this.subscription.closed) return false;
    const pull = this.pulls.shift();
    if (pull) pull({ done: false, value });
    else this.queue.push(value);
    return true;
  }

  private close(failure?: { error: unknown }): void {
    if (this.subscription.closed) return;
    this.failure = failure;
    for (const pull of this.pulls.splice(0)) pull(this.ending());
    this.wakeSource();
    this.subscription.unsubscribe();
  }

  /** A failure is thrown once, as a generator's is. */
  private ending(): Promise<IteratorResult<Event>> {
    const { failure } = this;
    this.failure = undefined;
    return failure ? Promise.reject(failure.error) : Promise.resolve(done);
  }
}
