import type { MonoTypeOperatorFunction } from 'rxjs';
import type { RunEvent } from '../lib/events/schema.js';
import { SignatureGuard } from '../lib/events/signatureGuard.js';
import { ThinkingSplitter } from '../lib/events/thinkingSplitter.js';
import { type ReportOptions, reporting } from './support/reporting.js';

interface ThinkingOptions extends ReportOptions {
  /** The tag's name. The default is `think`. */
  readonly tag?: string;
  /** For models whose prompt template supplies the opening tag: each response begins as reasoning. */
  readonly startsInside?: boolean;
}

/**
 * Turns what a model writes between `<think>` and `</think>` into reasoning parts, however the tags are split across
 * deltas. Only what could be the beginning of a tag is held back. A tag that is never closed runs to the end of its
 * part. A part that had a tag loses its signature, which is reported.
 *
 * @example
 * events.pipe(extractThinking());
 * // in:  -<thi-nk>Hmm</th------------ink>Hi--------------------------|
 * // out: ------(reasoning.start Hmm)-(reasoning.end text.start Hi)-…-|
 */
export function extractThinking(options: ThinkingOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const { tag = 'think', startsInside = false } = options;
  if (!/^[^\s<>/]+$/.test(tag)) throw new RangeError('extractThinking: "tag" must be a name, with no angle brackets.');
  return reporting('extractThinking', options, (emit, report) => () => {
    const splitters = new WeakMap<object, ThinkingSplitter>();
    let latest: ThinkingSplitter | undefined;
    return (event, subject) => {
      const splitter = subject && splitters.get(subject);
      if (splitter && event.type === 'text.delta') return splitter.push(event);
      if (splitter && event.type === 'text.end') return splitter.end(event);
      if (splitter && event.type === 'signature') return splitter.signature.offer(event);
      if (event.type === 'step.start') latest = undefined;
      else if (event === subject?.start) latest?.announce();
      if (!subject || event.type !== 'text.start') return emit(event);
      const signature = new SignatureGuard('text', emit, report);
      latest = new ThinkingSplitter(event, { tag, startsInside: startsInside && !latest }, signature, emit);
      splitters.set(subject, latest);
    };
  });
}
