import type { Capability } from '../../../lib/codec/encode/capabilities.js';
import { asObject, safeArgs } from '../../../lib/codec/tools.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { Summarizer, type Summary } from '../../../lib/events/summary.js';
import { isUnreported } from '../../../lib/events/usage.js';

/**
 * The summary that run events must have after a trip through a dialect with these capabilities. It takes the events
 * because a summary alone does not say which calls were cut off, or which run each token was spent in.
 */
export function predictSummary(events: readonly RunEvent[], capabilities: readonly Capability[]): Summary {
  const lacks = (capability: Capability) => !capabilities.includes(capability);
  const summarizer = new Summarizer();
  for (const run of topLevelRuns(events, lacks('concurrent-runs'))) {
    for (const event of survivors(run, lacks)) summarizer.push(event);
  }
  return summarizer.result();
}

/** The events, as one stretch if the target interleaves runs, or else as one for each top-level run in starting order. */
function topLevelRuns(events: readonly RunEvent[], serial: boolean): RunEvent[][] {
  if (!serial) return [[...events]];
  const open = new Map<string | undefined, RunEvent[]>();
  const runs: RunEvent[][] = [];
  for (const event of events) {
    if (event.type === 'run.start' && !event.parent) open.set(event.run, runs[runs.push([]) - 1] ?? []);
    open.get(event.run)?.push(event);
    if (event.type === 'run.end') open.delete(event.run);
  }
  return runs;
}

function survivors(events: readonly RunEvent[], lacks: (capability: Capability) => boolean): RunEvent[] {
  const key = (event: { run: string; id?: string }) => JSON.stringify([event.run, event.id]);
  const cut = new Set(events.flatMap((event) => (event.type === 'tool.input.cut' ? key(event) : [])));
  const failed = new Set(
    events.flatMap((event) => (event.type === 'run.end' && event.outcome !== 'completed' ? event.run : [])),
  );

  return events.flatMap((event): RunEvent | [] => {
    switch (event.type) {
      case 'reasoning.delta':
        return lacks('reasoning') ? [] : event;
      case 'usage':
        // A count of zero cannot be told from the zeros that stand in for unknown.
        if (isUnreported(event.usage)) return [];
        return lacks('usage') || (lacks('failed-usage') && failed.has(event.run)) ? [] : event;
      case 'tool.result':
        return lacks('tool-results') || (lacks('cut-calls') && cut.has(key(event))) ? [] : event;
      case 'tool.input.start':
        if (lacks('tool-calls') || (lacks('cut-calls') && cut.has(key(event)))) return [];
        return lacks('server-calls') ? { ...event, server: undefined } : event;
      case 'tool.call': {
        if (lacks('tool-calls')) return [];
        const stated = lacks('repaired-arguments')
          ? safeArgs({ args: event.args, malformed: event.malformed })
          : event.args;
        const server = lacks('server-calls') ? undefined : event.server;
        return { ...event, args: lacks('any-arguments') ? asObject(stated) : stated, server };
      }
      default:
        return event;
    }
  });
}
