import { byFrame } from './timeline.js';

export interface Cell {
  readonly frame: number;
  readonly label: string;
}

export interface Line {
  readonly name: string;
  readonly cells: readonly Cell[];
}

const longestGap = 12;
const reach = { before: 70, after: 40, cells: 6 };

/** Prints diagrams one above the other, frame under frame, with a `^` below the `marked` cell or its frame. */
export function layOut(lines: readonly Line[], marked: Cell): string {
  const groups = lines.map(({ cells }) => byFrame(cells));
  const frames = [...new Set([marked.frame, ...groups.flatMap((group) => [...group.keys()])])].sort((a, b) => a - b);
  const ends = lines.map(({ cells }) => (/^[|#!]$/.test(cells.at(-1)?.label ?? '') ? cells.at(-1)?.frame : undefined));
  const rows = lines.map(() => '');
  let next = Math.min(0, frames[0] ?? 0);
  let column = 0;
  for (const frame of frames) {
    const idle = Math.max(0, frame - next);
    const gap = idle > longestGap || !Number.isInteger(idle) ? ` ${idle}ms ` : '-'.repeat(idle);
    const offset = Math.max(0, ...groups.map((group) => group.get(frame)?.indexOf(marked) ?? -1));
    const written = groups.map((group) => writeGroup(group.get(frame) ?? [], offset, marked));
    const width = Math.max(...written.map(({ text }) => text.length));
    const start = Math.max(...rows.map((row) => row.length)) + gap.length;
    if (frame === marked.frame) column = start + Math.max(...written.map(({ mark }) => mark));
    written.forEach(({ text }, row) => {
      if (frame <= (ends[row] ?? frame)) rows[row] += gap + text.padEnd(width);
    });
    next = frame + 1;
  }

  const from = Math.max(0, column - reach.before);
  const to = column + reach.after;
  const margin = Math.max(...lines.map(({ name }) => name.length)) + 2;
  const visible = (row: string) => (from > 0 ? '…' : '') + row.slice(from, to) + (row.trimEnd().length > to ? '…' : '');
  const printed = lines.map(({ name }, row) => (name.padEnd(margin) + visible(rows[row] ?? '')).trimEnd());
  return [...printed, `${' '.repeat(margin + column - from + Math.sign(from))}^`].join('\n');
}

/** One frame of one line, and where in it the marked cell is. A large group is cut down to the cells near `offset`. */
function writeGroup(cells: readonly Cell[], offset: number, marked: Cell): { text: string; mark: number } {
  const [first] = cells;
  if (!first) return { text: '-', mark: 0 };
  if (cells.length === 1 && /^(.|~?".*)$/u.test(first.label)) return { text: first.label, mark: 0 };
  const [from, to] = [Math.max(0, Math.min(offset, cells.length) - reach.cells), offset + reach.cells];
  const opening = from > 0 ? '[… ' : '[';
  const shown = cells.slice(from, to);
  const labels = shown.map(({ label }) => label);
  const before = labels.slice(0, Math.max(0, shown.indexOf(marked))).map((label) => `${label} `);
  const mark = shown.includes(marked) ? opening.length + before.join('').length : 0;
  return { text: `${opening}${labels.join(' ')}${to < cells.length ? ' …' : ''}]`, mark };
}
