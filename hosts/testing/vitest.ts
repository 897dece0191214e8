import type { ObservableInput } from 'rxjs';
import type {} from 'vitest';
import type { Dialect } from '../../lib/codec/dialect.js';
import {
  assertEmits,
  assertRun,
  type EmitOptions,
  type RunOptions,
  recordToEnd,
  type Waiting,
} from './checks/asynchronous.js';
import { assertValid } from './checks/valid.js';
import type { Values } from './diagram/expected.js';
import { runTimeline } from './diagram/runTimeline.js';
import { AssertionFailure } from './failure.js';

declare module 'vitest' {
  interface Matchers<T> {
    /** The stream obeys its dialect or, without one, is well-formed run events. Await it unless it is an array. */
    toBeValid(dialect?: Dialect, options?: Waiting): T extends readonly unknown[] ? void : Promise<void>;
    /** As `assertEmits`. */
    toEmit(diagram: string, values?: Values, options?: EmitOptions): Promise<void>;
    /** As `assertRun`. */
    toRun(diagram: string, values?: Values, options?: RunOptions): Promise<void>;
  }
}

interface Verdict {
  readonly pass: boolean;
  message(): string;
}

const passed = (what: string): Verdict => ({ pass: true, message: () => `Expected the stream not to ${what}.` });

/** A mistake in the test itself is thrown, so that `.not` cannot turn it into a pass. */
function failed(error: unknown): Verdict {
  if (!(error instanceof AssertionFailure)) throw error;
  return { pass: false, message: () => error.message };
}

function judged(what: string, assertion: () => unknown): Verdict {
  try {
    assertion();
    return passed(what);
  } catch (error) {
    return failed(error);
  }
}

/** Add these with `expect.extend(matchers)`, in a spec or a setup file. */
export const matchers = {
  toBeValid(source: ObservableInput<unknown>, dialect?: Dialect, options?: Waiting): Verdict | Promise<Verdict> {
    const what = `be valid ${dialect?.id ?? 'run events'}`;
    if (Array.isArray(source)) return judged(what, () => assertValid(source, dialect));
    return recordToEnd(source, options).then((marbles) => {
      const last = marbles.at(-1)?.notification;
      // Nothing shows whether a source that failed at once would have been valid.
      if (last?.kind === 'E' && marbles.length === 1) throw last.error;
      return judged(what, () => runTimeline(marbles, dialect));
    });
  },
  toEmit: (...args: Parameters<typeof assertEmits>): Promise<Verdict> =>
    assertEmits(...args).then(() => passed(`emit ${args[1]}`), failed),
  toRun: (...args: Parameters<typeof assertRun>): Promise<Verdict> =>
    assertRun(...args).then(() => passed(`run as ${args[1]}`), failed),
};
