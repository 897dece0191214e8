import { printable } from './labels.js';
import { type Row, rowsOf, type Stack, type Track } from './tracks.js';

const size = { margin: 16, letter: 7.3, pill: 22, gap: 4, frame: 16, track: 16, title: 32 };
const longestGap = 12;
const ink = '#1f2328';
const fills = {
  text: '#cfe5ff',
  reasoning: '#e6d9ff',
  tool: '#ffe6b3',
  failure: '#ffd2cf',
  framing: '#eceff2',
  other: '#cdf0d8',
};

/** Draws inputs above a title and outputs below it, frame under frame. It has its own background, to suit any page. */
export function drawSvg(title: string, inputs: readonly Track[], outputs: readonly Track[]): string {
  const [above, below] = [inputs.flatMap(rowsOf), outputs.flatMap(rowsOf)];
  const { centres, edges, pauses, right } = columnsOf([...above, ...below]);
  const heading = printable(title);
  const width = Math.ceil(Math.max(right + 24, widthOf(heading) + 2 * size.margin) + size.margin);
  const shapes: string[] = [];
  let top = size.margin;

  const drawRow = (row: Row) => {
    const y = top + size.pill / 2;
    const start = (row.start === undefined ? undefined : centres.get(row.start)) ?? size.margin;
    shapes.push(
      `<path d="M${start} ${y}H${width - size.margin}m-7 -4l7 4l-7 4" fill="none" stroke="#6e7781" stroke-width="1.5"/>`,
    );
    for (const { x, label } of pauses) if (x > start) shapes.push(pill(x, y, label, '#fff', 'none'));
    for (const [frame, stack] of row.stacks)
      shapes.push(...drawStack(stack, centres.get(frame) ?? 0, edges.get(frame) ?? 0, y));
    top +=
      Math.max(1, ...[...row.stacks.values()].map(({ pills }) => pills.length)) * (size.pill + size.gap) + size.track;
  };
  above.forEach(drawRow);
  shapes.push(
    `<rect x="${size.margin}" y="${top - size.gap}" width="${width - 2 * size.margin}" height="${size.title}" rx="4" fill="#f6f8fa" stroke="#6e7781"/>`,
    text(width / 2, top - size.gap + size.title / 2, heading, ' font-weight="bold"'),
  );
  top += size.title + size.track;
  below.forEach(drawRow);

  const font = 'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="12" text-anchor="middle"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${top}" viewBox="0 0 ${width} ${top}" ${font}>`,
    `<title>${escaped(heading)}</title>`,
    `<rect x="0.5" y="0.5" width="${width - 1}" height="${top - 1}" rx="8" fill="#fff" stroke="#d0d7de"/>`,
    ...shapes,
    '</svg>\n',
  ].join('\n');
}

/** Where each frame that has anything in it is drawn. A long idle stretch is written as its duration. */
function columnsOf(rows: readonly Row[]) {
  const frames = [...new Set(rows.flatMap(({ stacks }) => [...stacks.keys()]))].sort((left, right) => left - right);
  const centres = new Map<number, number>();
  const edges = new Map<number, number>();
  const pauses: { x: number; label: string }[] = [];
  let right = size.margin;
  let next = Math.min(0, frames[0] ?? 0);
  for (const frame of frames) {
    const idle = Math.max(0, frame - next);
    const label = `${idle} ms`;
    const gap = idle > longestGap ? widthOf(label) + 2 * size.frame : idle * size.frame;
    if (idle > longestGap) pauses.push({ x: right + gap / 2, label });
    const stacks = rows.flatMap((row) => row.stacks.get(frame) ?? []);
    const width = Math.max(size.frame, ...stacks.map(widthOfStack)) + size.gap;
    const ending = stacks.some((stack) => stack.ending) ? size.frame : 0;
    centres.set(frame, right + gap + width / 2);
    edges.set(frame, right + gap + width + ending / 2);
    right += gap + width + ending;
    next = frame + 1;
  }
  return { centres, edges, pauses, right };
}

function widthOfStack({ pills }: Stack): number {
  return Math.max(0, ...pills.map(({ label }) => widthOf(label)));
}

/** Characters from the CJK blocks on, emoji among them, take two cells of a monospace font. */
function widthOf(label: string): number {
  const cells = [...label].reduce((sum, character) => sum + (character >= '\u2e80' ? 2 : 1), 0);
  return 2 * Math.ceil((cells * size.letter) / 2) + 16;
}

function drawStack({ pills, ending }: Stack, x: number, edge: number, y: number): string[] {
  const marks = {
    C: `<path d="M${edge} ${y - 11}v22" stroke="${ink}" stroke-width="2.5"/>`,
    E: `<path d="M${edge - 6} ${y - 7}l12 14m0 -14l-12 14" stroke="#cf222e" stroke-width="2.5"/>`,
  };
  const drawn = pills.map(({ label, tone }, index) => pill(x, y + index * (size.pill + size.gap), label, fills[tone]));
  return ending ? [...drawn, marks[ending]] : drawn;
}

function pill(x: number, y: number, label: string, fill: string, stroke = '#6e7781'): string {
  const width = widthOf(label);
  const box = `x="${x - width / 2}" y="${y - size.pill / 2}" width="${width}" height="${size.pill}" rx="${size.pill / 2}"`;
  return `<rect ${box} fill="${fill}" stroke="${stroke}"/>${text(x, y, label)}`;
}

function text(x: number, y: number, label: string, attributes = ''): string {
  return `<text x="${x}" y="${y + 4}" fill="${ink}" xml:space="preserve"${attributes}>${escaped(label)}</text>`;
}

function escaped(label: string): string {
  return label.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
