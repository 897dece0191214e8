import { Observable, type OperatorFunction, takeWhile } from 'rxjs';
import { failStage, type Stage } from '../../lib/codec/stage.js';

/**
 * Makes an operator of a synchronous stage, created for each subscription. The stage can emit any number of
 * values for each one it takes, and can still emit when the source completes or fails.
 */
export function stateful<In, Out>(create: (emit: (value: Out) => void) => Stage<In>): OperatorFunction<In, Out> {
  return (source) =>
    new Observable<Out>((subscriber) => {
      const stage = create((value) => subscriber.next(value));
      // A subscriber may make the source emit again while the stage is half-way through a value. That has to wait.
      const backlog: (() => void)[] = [];
      let busy = false;

      const fail = (error: unknown) => {
        failStage(stage, error);
        subscriber.error(error);
      };
      const complete = () => {
        stage.complete?.();
        subscriber.complete();
      };
      const push = (value: In) => stage.push(value);

      function inTurn<Value>(action: (value: Value) => void, value: Value): boolean {
        if (subscriber.closed) return false;
        if (busy) return postpone(action, value);
        busy = true;
        try {
          action(value);
          while (backlog.length > 0 && !subscriber.closed) backlog.shift()?.();
        } catch (error) {
          fail(error);
        }
        busy = false;
        return !subscriber.closed;
      }

      function postpone<Value>(action: (value: Value) => void, value: Value): true {
        backlog.push(() => action(value));
        return true;
      }

      // `takeWhile` also stops a synchronous source, which no teardown can reach before `subscribe` returns.
      return source.pipe(takeWhile((value) => inTurn(push, value))).subscribe({
        error: (error: unknown) => inTurn(fail, error),
        complete: () => inTurn(complete, undefined),
      });
    });
}
