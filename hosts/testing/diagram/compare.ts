import { AssertionFailure } from '../failure.js';
import type { Expected } from './expected.js';
import { isFraming, labelOf, marksFailure, show } from './labels.js';
import { type Cell, type Line, layOut } from './layout.js';
import { type Difference, differences, type Matching } from './patterns.js';
import type { Marble } from './timeline.js';

type Notification = Marble['notification'];

interface Comparison extends Matching {
  /** Whether starts and ends that the diagram does not name are passed over. */
  readonly skipsFraming: boolean;
  /** Whether frames mean anything: they do not for an asynchronous source. */
  readonly timed: boolean;
  /** Lines to print above the two that are compared. */
  readonly context: readonly Line[];
}

/** Fails, showing both diagrams and the first event that differs, unless `actual` is what was expected. */
export function assertTimeline(expected: readonly Expected[], actual: readonly Marble[], how: Comparison): void {
  const skipped = ({ notification }: Marble) =>
    how.skipsFraming && notification.kind === 'N' && isFraming(notification.value);
  const fitsDots = ({ notification }: Marble) =>
    notification.kind === 'N' && !(how.skipsFraming && marksFailure(notification.value));
  const cells: Cell[] = [];
  let position = 0;
  let seen = 0;
  for (const marble of actual) {
    const { frame, notification } = marble;
    let ahead = position;
    let dots: Expected | undefined;
    for (let skip = expected[ahead]; skip && !skip.notification && skip.frame <= frame; skip = expected[++ahead])
      dots = skip;
    const wanted = expected[ahead];
    if (wanted?.frame === frame && fits(wanted, notification, how)) {
      cells.push({ frame, label: wanted.label });
      position = ahead + 1;
    } else if (dots?.frame === frame && fitsDots(marble)) {
      if (cells.at(-1)?.label !== dots.label || cells.at(-1)?.frame !== frame) cells.push(dots);
    } else if (!skipped(marble)) break;
    seen++;
  }
  const wanted = expected.slice(position).find(({ notification }) => notification);
  if (!wanted && seen === actual.length) return;

  const rest = actual.slice(seen).filter((marble) => !skipped(marble));
  const unmatched = rest.map(({ frame, notification }) => ({ frame, label: nameOf(notification, expected, how) }));
  const frame = Math.min(wanted?.frame ?? Infinity, rest[0]?.frame ?? Infinity);
  const marked = unmatched[0]?.frame === frame ? unmatched[0] : (wanted ?? { frame, label: '' });
  const lines = [
    ...how.context,
    { name: 'expected', cells: expected },
    { name: 'actual', cells: [...cells, ...unmatched] },
  ];
  const heading = how.timed ? `The diagrams differ at frame ${frame}.` : `The stream differs at event ${seen}.`;
  throw new AssertionFailure([heading, '', layOut(lines, marked), ...explain(wanted, rest[0], how)].join('\n'));
}

/** References are bound only by an event that fits as a whole. */
function fits({ notification: wanted }: Expected, found: Notification, matching: Matching): boolean {
  const refs = new Map(matching.refs);
  if (!wanted || compare(wanted, found, { ...matching, refs })?.length !== 0) return false;
  for (const [name, id] of refs) matching.refs.set(name, id);
  return true;
}

function compare(wanted: Notification, found: Notification, matching: Matching): Difference[] | undefined {
  return wanted.kind === found.kind ? differences(payloadOf(wanted), payloadOf(found), matching) : undefined;
}

function payloadOf(notification: Notification): unknown {
  return notification.kind === 'N' ? notification.value : notification.kind === 'E' ? notification.error : undefined;
}

/** An event goes by the name that the expected diagram has for it, so that one which only moved is easy to see. */
function nameOf(found: Notification, expected: readonly Expected[], { partial, refs }: Matching): string {
  const near = expected.slice(0, 100);
  return near.find((wanted) => fits(wanted, found, { partial, refs: new Map(refs) }))?.label ?? labelOf(found);
}

function explain(wanted: Expected | undefined, found: Marble | undefined, how: Comparison): string[] {
  const describe = (marble: Expected | Marble | undefined) => {
    if (!marble?.notification) return 'nothing more';
    const { notification, frame } = marble;
    const payload = payloadOf(notification);
    const written = 'label' in marble && show(payload) === show(marble.label) ? marble.label : show(payload);
    const what = { N: written, E: `the error ${written}`, C: 'completion' }[notification.kind];
    return how.timed && wanted?.frame !== found?.frame ? `${what}, at frame ${frame}` : what;
  };
  const sides = [`expected  ${describe(wanted)}`, `actual    ${describe(found)}`];
  if (!wanted?.notification || !found) return sides;
  const fields = compare(wanted.notification, found.notification, { ...how, refs: new Map(how.refs) }) ?? [];
  return [
    ...sides,
    ...fields
      .filter(({ path }) => path !== '')
      .slice(0, 10)
      .map((field) => `  ${explainField(field)}`),
  ];
}

export function explainField({ path, expected, actual }: Difference): string {
  return `${show(path).slice(1, -1) || 'the value'}: expected ${expected}, got ${show(actual)}`;
}
