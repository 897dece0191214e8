import type { ViewData } from './data.js';
import { element } from './dom.js';
import type { Filter } from './filter.js';
import { describeUsage, grouped } from './words.js';

const mostTypes = 100;
const plurals = { fault: 'broken rules', loss: 'losses', repair: 'repairs' };

export function header(
  { name, from, to, outcome, usage, source, failure }: ViewData,
  ...controls: HTMLElement[]
): HTMLElement {
  const marks = source.flatMap((row) => row.marks ?? []);
  const tallies = Object.entries(plurals).map(([kind, plural]) => {
    const { length } = marks.filter((mark) => mark.kind === kind);
    return length > 0 && element('span', `badge ${kind}`, `${plural}: ${grouped(length)}`);
  });
  const facts = [to ? `${from} → ${to}` : from, `${grouped(source.length)} events`, usage && describeUsage(usage)];
  return element(
    'header',
    '',
    element('h1', '', name),
    element('span', `badge ${outcome}`, outcome),
    element('span', 'quiet', facts.filter(Boolean).join(' · ')),
    ...tallies,
    element('nav', '', ...controls),
    failure !== undefined && element('p', { role: 'alert' }, `Reading stopped: ${failure}`),
  );
}

export function toggle(label: string, checked: boolean, onChange: (checked: boolean) => void): HTMLElement {
  const box = element('input', { type: 'checkbox', checked });
  box.onchange = () => onChange(box.checked);
  return element('label', '', box, label);
}

/** The search box comes first. */
export function filterControls({ source }: ViewData, onChange: (filter: Filter) => void): HTMLElement[] {
  const counts = new Map<string, number>();
  for (const { type } of source) counts.set(type, (counts.get(type) ?? 0) + 1);
  const commonest = [...counts].sort(([, left], [, right]) => right - left).slice(0, mostTypes);
  let onlyMarked = false;
  const oninput = () => onChange({ text: search.value, type: types.value, onlyMarked });
  const search: HTMLInputElement = element('input', {
    type: 'search',
    placeholder: 'Search ( / )',
    ariaLabel: 'Search',
    oninput,
  });
  const types: HTMLSelectElement = element(
    'select',
    { ariaLabel: 'Event type', oninput },
    element('option', { value: '' }, 'All types'),
    ...commonest.map(([value, times]) => element('option', { value }, `${value} (${grouped(times)})`)),
  );
  const marked = toggle('Problems', false, (checked) => {
    onlyMarked = checked;
    oninput();
  });
  return [search, types, marked];
}
