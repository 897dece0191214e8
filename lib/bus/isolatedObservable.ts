import { Observable, type Observer, type OperatorFunction, Subscription, type TeardownLogic } from 'rxjs';
import { contain } from '../contain.js';

type Report = (error: unknown) => void;
type Next<Value> = (value: Value) => unknown;

interface Callbacks<Value> {
  readonly next?: Next<Value> | null;
  readonly error?: Next<unknown> | null;
  readonly complete?: (() => unknown) | null;
}

/** Feeds an observer until it closes. */
type Connect<Value> = (observer: Observer<Value> & Subscription) => TeardownLogic;

/**
 * An Observable whose subscribers' failures go to `report`: a callback that throws or rejects, and an error that
 * has no callback. RxJS would throw each from a timer, which ends a Node process and every other subscriber with it.
 * What `pipe` returns is isolated too.
 */
export class IsolatedObservable<Value> extends Observable<Value> {
  private readonly connect: Connect<Value>;
  private readonly report: Report;

  constructor(connect: Connect<Value>, report: Report) {
    super(connect);
    this.connect = connect;
    this.report = report;
  }

  // `never` fits each of the overloads that callers see, which are those of `Observable`.
  override pipe(...operators: OperatorFunction<never, unknown>[]): Observable<never> {
    const piped: Observable<never> = Reflect.apply(super.pipe, this, operators);
    return new IsolatedObservable<never>((observer) => piped.subscribe(observer), this.report);
  }

  override subscribe(
    first?: Partial<Observer<Value>> | Next<Value> | null,
    error?: Report | null,
    complete?: (() => void) | null,
  ): Subscription {
    // An operator's own subscriber catches for itself, and has to keep its link to the source.
    if (first instanceof Subscription) return super.subscribe(first);
    const observer = typeof first === 'object' && first ? first : { next: first, error, complete };
    const guard = new Guard(observer, this.report);
    guard.add(this.connect(guard));
    return guard;
  }
}

/** Calls an observer's callbacks until it is closed, and reports what they throw or reject with. */
class Guard<Value> extends Subscription implements Observer<Value> {
  private observer: Callbacks<Value> | undefined;
  private readonly report: Report;

  constructor(observer: Callbacks<Value>, report: Report) {
    super();
    this.observer = observer;
    this.report = report;
  }

  next(value: Value): void {
    try {
      if (!this.closed) this.watch(this.observer?.next?.(value));
    } catch (error) {
      this.report(error);
    }
  }

  error(failure: unknown): void {
    this.end((observer) => (observer.error ? observer.error(failure) : this.report(failure)));
  }

  complete(): void {
    this.end((observer) => observer.complete?.());
  }

  /** The source is still connected during the last callback, which may emit, so the observer is let go first. */
  private end(callback: (observer: Callbacks<Value>) => unknown): void {
    const { observer } = this;
    if (!observer || this.closed) return;
    this.observer = undefined;
    contain(() => callback(observer), this.report);
    contain(() => this.unsubscribe(), this.report);
  }

  private watch(result: unknown): void {
    if (result !== undefined && result instanceof Promise) result.catch(this.report);
  }
}
