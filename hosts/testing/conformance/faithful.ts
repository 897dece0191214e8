import type { WritableDialect } from '../../../lib/codec/dialect.js';
import type { Diagnostic } from '../../../lib/diagnostics.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import type { Summary } from '../../../lib/events/summary.js';
import { isUnreported } from '../../../lib/events/usage.js';
import { assertValid } from '../checks/valid.js';
import { explainField } from '../diagram/compare.js';
import { differences } from '../diagram/patterns.js';
import { assertNone } from '../failure.js';
import { predictSummary } from './predictSummary.js';
import { decoded, encoded, summaryOfRuns, type Trip } from './trips.js';

export function assertSame(heading: string, expected: unknown, actual: unknown): void {
  assertNone(heading, differences(expected, actual, { partial: false, refs: new Map() }).map(explainField));
}

/** The paths in a value that would not come back the same from JSON. */
function notJson(value: unknown, path: string): string[] {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return [];
  if (value === undefined) return [`${path} is undefined: leave it out, as compact() does`];
  const isPlain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain) return [`${path} is not a JSON value`];
  return Object.entries(value).flatMap(([key, field]) => notJson(field, `${path}.${key}`));
}

/** Fails unless a stream is valid, in a dialect or as run events, and is plain JSON. */
export function assertSound(events: readonly unknown[], dialect?: WritableDialect): void {
  assertValid(events, dialect);
  const faults = events.flatMap((event, index) => notJson(event, `event ${index}`));
  assertNone('The events are not plain JSON', faults);
}

/** An id that the source reuses, or that two runs share, is given a suffix by whichever decoder meets it twice. */
export function withLooseIds(summary: Summary): Summary {
  const ids = summary.tools.map(({ id }) => id);
  const stem = (id: string) => ids.find((other) => id.startsWith(other) && /^(_\d+)+$/.test(id.slice(other.length)));
  return { ...summary, tools: summary.tools.map((tool) => ({ ...tool, id: stem(tool.id) ?? tool.id })) };
}

/** The diagnostics that can account for a change in each field of a summary. */
const explanations: readonly (readonly [keyof Summary, readonly Diagnostic['code'][]])[] = [
  ['text', []],
  ['outcome', []],
  ['reasoning', ['reasoning']],
  ['usage', ['usage', 'failed-usage']],
  ['tools', ['tool-calls', 'tool-results', 'cut-calls', 'any-arguments', 'repaired-arguments', 'server-calls']],
];

/** Encodes run events, and holds the output to its dialect's rules and to the summary that its capabilities predict. */
export function assertFaithful(events: readonly RunEvent[], target: WritableDialect): Trip<unknown> {
  const output = encoded(target, events);
  assertSound(output.events, target);
  const readBack = decoded(target, output.events).events;
  assertSound(readBack);

  // Between the calls of agents that run at once there is no order to keep.
  const agents = new Set(events.flatMap((event) => (event.type === 'run.start' && !event.parent ? [event.agent] : [])));
  const comparable = ({ tools, ...summary }: Summary) =>
    withLooseIds({ ...summary, tools: agents.size > 1 ? tools.toSorted((a, b) => a.id.localeCompare(b.id)) : tools });
  const before = comparable(
    summaryOfRuns(events.filter((event) => event.type !== 'usage' || !isUnreported(event.usage))),
  );
  const after = comparable(summaryOfRuns(readBack));
  const predicted = comparable(predictSummary(events, target.capabilities));
  assertSame(`What ${target.id} reads back is not what its capabilities predict`, predicted, after);

  const codes = new Set(output.diagnostics.map(({ code }) => code));
  for (const [field, reasons] of explanations) {
    if (codes.has('runs-serialised') || reasons.some((code) => codes.has(code))) continue;
    assertSame(`The ${field} changed in ${target.id} with no diagnostic`, before[field], after[field]);
  }
  return output;
}
