import type { Json } from '../../lib/json.js';
import type { Row, SourceRow } from './data.js';
import { element } from './dom.js';
import { grouped, shorten } from './words.js';

const longestShown = 200_000;
const mostMarks = 50;
/** Fields that say which event it is or where it belongs, which crowd out what it says. */
const routine = /^(type|kind|subject|jsonrpc|method|sessionUpdate|timestamp|id|.*Id|.*_id|adapterName)$/;

export function cellsOf(row: Row & Partial<SourceRow>): HTMLElement[] {
  const kinds = new Set(row.marks?.map(({ kind }) => kind));
  return [
    element('span', 'line', `${row.line ?? ''}`),
    element('span', 'type', row.type),
    row.gist ? element('span', 'gist', row.gist) : element('span', 'gist quiet', sketchOf(row)),
    ...[...kinds].map((kind) => element('span', `badge ${kind}`, kind)),
  ];
}

/** Rows in full, after what is wrong with them. */
export function detailsOf(rows: readonly (Row & Partial<SourceRow>)[]): HTMLElement[] {
  const marks = rows.flatMap((row) => row.marks ?? []).slice(0, mostMarks);
  const json = rows.map((row) => JSON.stringify(JSON.parse(row.json), null, 2)).join('\n');
  const rest = json.length > longestShown ? `\n(${grouped(json.length)} characters in all)` : '';
  return [
    ...marks.map(({ kind, text }) => element('p', 'mark', element('span', `badge ${kind}`, kind), text)),
    rows.length > 0
      ? element('pre', '', shorten(json, longestShown) + rest)
      : element('p', 'quiet', 'This event wrote nothing.'),
  ];
}

function sketchOf({ json }: Row): string {
  const fieldsOf = (value: Json): string[] =>
    Object.entries(typeof value === 'object' ? { ...value } : {}).flatMap(([key, field]) => {
      if (routine.test(key)) return [];
      return typeof field === 'object' && !Array.isArray(field) ? fieldsOf(field) : `${key}: ${JSON.stringify(field)}`;
    });
  const fields = json.length > 10_000 ? [json] : fieldsOf(JSON.parse(json));
  return shorten(fields.find((field) => /^(delta|text): /.test(field)) ?? fields.join('  '), 160);
}
