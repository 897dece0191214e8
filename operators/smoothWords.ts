import { defer, type MonoTypeOperatorFunction } from 'rxjs';
import { HeldDelta } from '../lib/events/heldDelta.js';
import type { RunEvent, RunEventOf } from '../lib/events/schema.js';
import { defaultLimits } from '../lib/limits.js';
import { beforeHalfPair } from '../lib/text/boundaries.js';
import { checkAmounts } from './support/checkAmounts.js';
import { paced } from './support/paced.js';
import { stateful } from './support/stateful.js';
import type { TimeOptions } from './support/timed.js';

interface SmoothOptions extends TimeOptions {
  /** The time between two words. The default is 10; with 0, nothing waits for a timer. */
  readonly ms?: number;
  /** The longest that a word waits for its turn. Behind a faster source, words come closer together. The default is 500. */
  readonly maxLagMs?: number;
}

/** A word ends with its spaces. Chinese and Japanese have none, so there each character is a word. */
const wordEnd = /\s+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3001-\u303f\uff01-\uff0f]/gu;
/** A URL, or a script that we cannot divide, goes out once this much of it is waiting. */
const longestWord = 48;

const isProse = (event: RunEvent): event is RunEventOf<'text.delta' | 'reasoning.delta'> =>
  event.type === 'text.delta' || event.type === 'reasoning.delta';

/**
 * Turns text and reasoning into one delta for each word, at an even pace. Other events keep their place in the order,
 * so they wait for the words before them.
 *
 * @example
 * events.pipe(smoothWords({ ms: 5 }));
 * // in:  -'One tw'-'o three fo'----'ur'-text.end----------|
 * // out: -'One '---'two '-'three '------('four' text.end)-|
 */
export function smoothWords(options: SmoothOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const { ms = 10, maxLagMs = 500, scheduler } = options;
  checkAmounts('smoothWords', { ms, maxLagMs });
  return (source) =>
    defer(() => {
      let lastWord = -Infinity;
      const dueAt = (event: RunEvent, now: number) => {
        if (!isProse(event)) return now;
        lastWord = Math.min(Math.max(now, lastWord + ms), now + maxLagMs);
        return lastWord;
      };
      return source.pipe(splitWords(), paced(dueAt, { scheduler, capacity: defaultLimits.held }));
    });
}

function splitWords(): MonoTypeOperatorFunction<RunEvent> {
  return stateful((emit) => {
    const held = new HeldDelta(emit);
    const flush = () => held.release();
    return {
      push(event) {
        if (!isProse(event)) {
          flush();
          return emit(event);
        }
        if (event.text === '') return;
        held.add(event);
        let start = 0;
        for (const { index, 0: ending } of held.text.matchAll(wordEnd)) {
          held.release(index + ending.length - start);
          start = index + ending.length;
        }
        if (held.text.length >= longestWord) held.release(beforeHalfPair(held.text));
      },
      complete: flush,
      fail: flush,
    };
  });
}
