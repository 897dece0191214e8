import { blocksOf } from './blocks.js';
import { cellsOf, detailsOf } from './cells.js';
import { Conversation } from './conversation.js';
import type { Row, ViewData } from './data.js';
import { clamp, element, firstFrom, pane } from './dom.js';
import { EventList } from './eventList.js';
import { type Filter, matching } from './filter.js';
import { Timeline } from './timeline.js';
import { filterControls, header, toggle } from './toolbar.js';

const help = '↑ ↓ event · n p next, previous problem · / search · + − or Ctrl+wheel zoom · Shift+wheel pan';

/** Builds the page. Every part of it shows one chosen source row, and can choose another. */
export function mount(data: ViewData, root: HTMLElement): void {
  const { source, target } = data;
  const { blocks, blockOfRow } = blocksOf(data);
  const times = source.flatMap(({ time }) => time ?? []);
  const hasTimes = times.some((time) => time !== times[0]);
  // Where few events say their time, most marbles would lie on top of each other.
  const isTime = hasTimes && new Set(times).size * 4 >= Math.min(source.length, 400);
  let shown: number[] = [];
  let chosen = 0;

  const listOf = (label: string, rows: readonly Row[], originOf: (index: number) => number) =>
    new EventList({
      label,
      cellsOf: (index) => rows.slice(index, index + 1).flatMap(cellsOf),
      isLit: (index) => originOf(index) === chosen,
      onChoose: (index) => choose(originOf(index)),
    });
  const sourceList = listOf('Source events', source, (index) => index);
  const targetList = listOf('Translated events', target, (index) => target[index]?.origin ?? 0);
  const sourceDetails = element('div', { className: 'details', tabIndex: 0 });
  const targetDetails = element('div', { className: 'details', tabIndex: 0 });
  const conversation = new Conversation(blocks, choose);
  const timeline = new Timeline(data, isTime, choose);
  const filters = filterControls(data, filter);

  function choose(row: number | undefined): void {
    if (row === undefined) return;
    const [first, end] = [row, row + 1].map((wanted) =>
      firstFrom(wanted, target.length, (index) => target[index]?.origin),
    );
    chosen = row;
    sourceList.reveal(row);
    targetList.reveal(first);
    sourceDetails.replaceChildren(...detailsOf(source.slice(row, row + 1)));
    targetDetails.replaceChildren(...detailsOf(target.slice(first, end)));
    conversation.light(blockOfRow[row]);
    timeline.choose(row);
  }

  function filter(wanted: Filter): void {
    shown = matching(data, blocks, wanted);
    const passing = new Set(shown);
    sourceList.show(shown);
    targetList.show(target.flatMap(({ origin }, index) => (passing.has(origin) ? index : [])));
    choose(passing.has(chosen) ? chosen : shown[0]);
  }

  function paint(isDark: boolean): void {
    document.documentElement.classList.toggle('dark', isDark);
    timeline.draw();
  }

  const move = (by: number) => () => choose(shown[clamp(shown.indexOf(chosen) + by, 0, shown.length - 1)]);
  const keys: Record<string, () => void> = {
    ArrowDown: move(1),
    ArrowUp: move(-1),
    j: move(1),
    k: move(-1),
    PageDown: move(20),
    PageUp: move(-20),
    Home: move(-Infinity),
    End: move(Infinity),
    n: () => choose(shown.find((row) => row > chosen && source[row]?.marks)),
    p: () => choose(shown.findLast((row) => row < chosen && source[row]?.marks)),
    '/': () => filters[0]?.focus(),
    '+': () => timeline.zoom(2),
    '-': () => timeline.zoom(0.5),
  };
  document.onkeydown = (event) => {
    const { key, target: focused } = event;
    const within = (selector: string) => focused instanceof Element && focused.matches(selector);
    if (within('[type=search]') && (key === 'Enter' || key === 'ArrowDown')) return sourceList.element.focus();
    // These have their own use for the keys.
    const isTaken = within('[type=search], select') || (key.length > 1 && within('.details, .conversation'));
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key]?.();
  };

  const prefersDark = matchMedia('(prefers-color-scheme: dark)').matches;
  const clock = hasTimes ? [toggle('Real time', isTime, (checked) => timeline.rescale(checked))] : [];
  root.append(
    header(data, ...filters, ...clock, toggle('Dark', prefersDark, paint)),
    timeline.element,
    element(
      'main',
      '',
      pane('Conversation', conversation.element),
      pane(data.from, sourceList.element, sourceDetails),
      data.to !== undefined && pane(`as ${data.to}`, targetList.element, targetDetails),
    ),
    element('footer', 'quiet', help),
  );
  paint(prefersDark);
  filter({ text: '', type: '', onlyMarked: false });
}
