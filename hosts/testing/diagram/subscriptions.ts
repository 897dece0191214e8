import { AssertionFailure } from '../failure.js';
import type { Line } from './layout.js';
import { layOut } from './layout.js';
import { diagramError, parseSubscription } from './notation.js';

/** When one subscriber came and went. One that has not left has `Infinity` for the second. */
export interface SubscriptionLog {
  readonly subscribedFrame: number;
  readonly unsubscribedFrame: number;
}

export function parseSubscriptions(diagrams: string | readonly string[]): SubscriptionLog[] {
  return [diagrams].flat().flatMap((diagram) => {
    const { from, to } = parseSubscription(diagram);
    if (from === undefined && to !== undefined) throw diagramError(diagram, 'a subscription that ends needs a ^');
    return from === undefined ? [] : { subscribedFrame: from, unsubscribedFrame: to ?? Infinity };
  });
}

export function assertSubscriptions(expected: readonly SubscriptionLog[], actual: readonly SubscriptionLog[]): void {
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const [wanted, found] = [expected[index], actual[index]];
    const mark = (['subscribedFrame', 'unsubscribedFrame'] as const).find((key) => wanted?.[key] !== found?.[key]);
    if (!mark) continue;
    const frame = Math.min(wanted?.[mark] ?? Infinity, found?.[mark] ?? Infinity);
    const counts =
      expected.length === actual.length ? '' : ` Expected ${expected.length} in all, and there were ${actual.length}.`;
    const lines = layOut([lineOf('expected', wanted), lineOf('actual', found)], { frame, label: '' });
    throw new AssertionFailure(`Subscription ${index + 1} differs at frame ${frame}.${counts}\n\n${lines}`);
  }
}

function lineOf(name: string, log: SubscriptionLog | undefined): Line {
  const cells = [
    { frame: log?.subscribedFrame ?? Infinity, label: '^' },
    { frame: log?.unsubscribedFrame ?? Infinity, label: '!' },
  ];
  return { name, cells: cells.filter(({ frame }) => Number.isFinite(frame)) };
}
