import { TestScheduler } from 'rxjs/testing';
import { AssertionFailure } from '../failure.js';
import type { MarbleHelpers } from './helpers.js';
import { MarbleTest } from './marbleTest.js';
import { withVirtualGlobals } from './virtualGlobals.js';

/**
 * Runs a marble test in virtual time, at once, and returns what the test returns. It throws when an expectation is not
 * met or never stated, so it works in any runner.
 *
 * @example
 * it('translates without delay', () =>
 *   marbles(({ play, expectRun }) => {
 *     const output = play(pi, '-"Hel"-"lo"-|').pipe(translate(pi, arcturn));
 *     expectRun(output, { dialect: arcturn }).toBe('-"Hel"-"lo"-|');
 *   }));
 */
export function marbles<Result>(test: (helpers: MarbleHelpers) => Result): Result {
  // RxJS's own expectations are not used, so it has nothing to compare.
  const scheduler = new TestScheduler(() => {});
  return withVirtualGlobals(
    () => scheduler.now(),
    () =>
      scheduler.run((rx) => {
        const marbleTest = new MarbleTest(scheduler, rx);
        const result = test(marbleTest.helpers);
        if (result instanceof Promise) {
          throw new AssertionFailure(
            'A marble test cannot be async. For a source that is, use assertEmits or assertRun.',
          );
        }
        marbleTest.finish();
        return result;
      }),
  );
}
