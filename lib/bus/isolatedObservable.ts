import { Observable, type Observer, type OperatorFunction, Subscription, type TeardownLogic } from 'rxjs';

type Report = (error: unknown) => void;
type Next<Value> = (value: Value) => unknown;

/** Feeds an observer until the subscription that it is given closes. */
type Connect<Value> = (observer: Observer<Value>, subscription: Subscription) => TeardownLogic;

/**
 * An Observable whose subscribers' failures go to `report`: a callback that throws or rejects, and an error that
 * has no callback. RxJS would throw each from a timer, which ends a Node process and every other subscriber with it.
 * What `pipe` returns is isolated too.
 */
export class IsolatedObservable<Value> extends Observable<Value> {
  private readonly connect: Connect<Value>;
  private readonly report: Report;

  constructor(connect: Connect<Value>, report: Report) {
    super((subscriber) => connect(subscriber, subscriber));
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
    const subscription = new Subscription();
    const last =
      <Argument>(callback: Next<Argument>) =>
      (argument: Argument) => {
        this.guard(callback)(argument);
        subscription.unsubscribe();
      };
    const guarded = {
      next: this.guard(typeof first === 'function' ? first : (value: Value) => observer.next?.(value)),
      error: last((failure: unknown) => (observer.error ? observer.error(failure) : this.report(failure))),
      complete: last<void>(() => observer.complete?.()),
    };
    subscription.add(this.connect(guarded, subscription));
    return subscription;
  }

  private guard<Argument>(callback: Next<Argument>): Next<Argument> {
    return (argument) => {
      try {
        const result = callback(argument);
        if (result !== undefined && result instanceof Promise) result.catch(this.report);
      } catch (error) {
        this.report(error);
      }
    };
  }
}
