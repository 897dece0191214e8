import { Observable, type Observer, type OperatorFunction, type Subscriber, Subscription } from 'rxjs';
import { failStage, type Stage } from '../../lib/codec/stage.js';

/**
 * Makes an operator of a synchronous stage, created for each subscription. The stage can emit any number of
 * values for each one it takes, and can still emit when the source completes or fails.
 */
export function stateful<In, Out>(create: (emit: (value: Out) => void) => Stage<In>): OperatorFunction<In, Out> {
  return (source) =>
    new Observable<Out>((output) => {
      const stage = create((value) => output.next(value));
      return source.subscribe(new StageDriver(stage, output));
    });
}

/**
 * RxJS hands an observer that is also a `Subscription` to the source as it is. So values come through no wrapper, and
 * a synchronous source, which no teardown can reach before `subscribe` returns, still sees that it is closed.
 */
class StageDriver<In> extends Subscription implements Observer<In> {
  private readonly stage: Stage<In>;
  private readonly output: Subscriber<never>;
  /** A subscriber may make the source emit again while the stage is half-way through a value. That has to wait. */
  private readonly backlog: (() => void)[] = [];
  private busy = false;

  constructor(stage: Stage<In>, output: Subscriber<never>) {
    super();
    this.stage = stage;
    this.output = output;
    output.add(this);
  }

  next(value: In): void {
    if (this.closed) return;
    if (this.busy) return this.postpone(value);
    this.busy = true;
    try {
      this.stage.push(value);
      while (this.backlog.length > 0 && !this.closed) this.backlog.shift()?.();
    } catch (error) {
      this.fail(error);
    }
    this.busy = false;
  }

  error(error: unknown): void {
    this.end(() => this.fail(error));
  }

  complete(): void {
    this.end(() => {
      this.stage.complete?.();
      this.output.complete();
    });
  }

  private postpone(value: In): void {
    this.backlog.push(() => this.stage.push(value));
  }

  private end(close: () => void): void {
    if (this.closed) return;
    if (this.busy) return void this.backlog.push(close);
    this.busy = true;
    try {
      close();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    failStage(this.stage, error);
    this.output.error(error);
  }
}
