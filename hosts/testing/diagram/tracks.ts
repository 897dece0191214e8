import { textOf } from '../../../lib/codec/content.js';
import { isFraming, isRunEvent, labelOf, show } from './labels.js';
import { byFrame, InnerTimeline, type Marble, valuesOf } from './timeline.js';

/** One timeline of a picture. */
export interface Track {
  readonly marbles: readonly Marble[];
  readonly hidesFraming: boolean;
}

interface Pill {
  readonly label: string;
  readonly tone: 'text' | 'reasoning' | 'tool' | 'failure' | 'framing' | 'other';
}

/** What one track does in one frame. */
export interface Stack {
  readonly pills: readonly Pill[];
  readonly ending: 'C' | 'E' | undefined;
}

export interface Row {
  /** For an inner Observable, the frame in which it was emitted. */
  readonly start?: number;
  readonly stacks: ReadonlyMap<number, Stack>;
}

const tallestStack = 10;

/** A row for the track, and one below it for each Observable that it emitted. */
export function rowsOf({ marbles, hidesFraming }: Track): Row[] {
  const subagents = new Set<string>();
  const stacks = new Map<number, Stack>();
  const inner: Row[] = [];
  for (const [frame, group] of byFrame(marbles)) {
    const values = valuesOf(group);
    for (const value of values) {
      if (isRunEvent(value) && value.type === 'run.start' && value.parent) subagents.add(value.run);
      if (!(value instanceof InnerTimeline)) continue;
      const shifted = value.marbles.map((marble) => ({ ...marble, frame: frame + marble.frame }));
      inner.push(...rowsOf({ marbles: shifted, hidesFraming: true }).map((row) => ({ start: frame, ...row })));
    }
    const pills = values
      .filter((value) => !(hidesFraming && isFraming(value)))
      .map((value) => pillOf(value, subagents));
    const hidden = pills.length > tallestStack ? pills.splice(tallestStack - 1).length : 0;
    if (hidden > 0) pills.push({ label: `${hidden} more`, tone: 'framing' });
    const last = group.at(-1)?.notification.kind;
    stacks.set(frame, { pills, ending: last === 'N' ? undefined : last });
  }
  return [{ stacks }, ...inner];
}

function pillOf(value: unknown, subagents: ReadonlySet<string | undefined>): Pill {
  const name = labelOf({ kind: 'N', value });
  if (!isRunEvent(value)) return { label: name, tone: typeof value === 'string' ? 'text' : 'other' };
  const label = subagents.has(value.run) ? `↳ ${name}` : name;
  if (isFraming(value)) return { label, tone: 'framing' };
  switch (value.type) {
    case 'text.delta':
      return { label, tone: 'text' };
    case 'reasoning.delta':
      return { label, tone: 'reasoning' };
    case 'input':
      return { label: `${label}:${show(textOf(value.content), 30)}`, tone: 'other' };
    case 'usage':
      return { label: `${label} ${value.usage.input}+${value.usage.output}`, tone: 'other' };
    case 'run.end':
    case 'step.end':
      return { label, tone: 'failure' };
    default:
      return { label, tone: /^(tool|approval)\./.test(value.type) ? 'tool' : 'other' };
  }
}
