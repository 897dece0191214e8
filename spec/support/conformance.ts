import { expect } from 'vitest';
import { predictSummary } from '../../hosts/testing/predictSummary.js';
import { runEventSchema } from '../../lib/index.js';
import { decoded, encoded, summaryOf, summaryOfRuns, viaJson, violations } from './run.js';

/** The lifecycle's rules, written again from the architecture page so that the state machine is not its own judge. */
export function expectWellFormed(events) {
  const runs = new Map();
  let leftPending = new Set();
  const faults = [];
  const follow = (event, index) => {
    const must = (condition, rule) => condition || faults.push(`${index} ${event.type}: ${rule}`);
    must(runEventSchema.safeParse(event).success, 'fits the schema');
    if (event.run === undefined) return;
    if (event.type === 'run.start') {
      must(!runs.has(event.run) && (!event.parent || runs.has(event.parent.run)), 'a new run, under an open parent');
      const state = { phase: 'between', open: new Set(), calls: new Set(), ids: new Set(), approvals: new Set() };
      runs.set(event.run, { ...state, parent: event.parent?.run });
      return;
    }
    const run = runs.get(event.run);
    if (!run) return must(false, 'its run is open');
    const [family] = event.type.split('.');
    const opens = () => {
      must(run.phase === 'responding' && !run.ids.has(event.id), 'a new id, in a response');
      run.ids.add(event.id);
    };
    const pending = (id) => must(run.calls.has(id) || leftPending.has(id), 'its call is pending');
    const move = (from, to) => {
      must(run.phase === from && run.open.size === 0, `comes when ${from}, with no part open`);
      run.phase = to;
    };
    const rows = {
      'step.start': () => move('between', 'responding'),
      'response.end': () => move('responding', 'tools'),
      'step.end': () => move('tools', 'between'),
      'tool.input.cut': () => {
        must(run.open.delete(`tool ${event.id}`), 'closes an open input');
        run.calls.add(event.id);
      },
      'tool.call': () => {
        if (!run.open.delete(`tool ${event.id}`)) opens();
        run.calls.add(event.id);
      },
      'tool.start': () => pending(event.id),
      'tool.progress': () => pending(event.id),
      'tool.result': () => must(run.calls.delete(event.id) || leftPending.delete(event.id), 'its call is pending'),
      'approval.request': () => run.approvals.add(event.id),
      'approval.decision': () => must(run.approvals.delete(event.id), 'its request is open'),
      'run.end': () => {
        move('between', 'ended');
        must(event.outcome === 'completed' || run.approvals.size === 0, 'a failed run leaves no approval open');
        runs.delete(event.run);
        must(![...runs.values()].some(({ parent }) => parent === event.run), 'its sub-agents have ended');
        if (!run.parent) leftPending = new Set(event.pending?.calls);
      },
    };
    if (rows[event.type]) rows[event.type]();
    else if (event.type.endsWith('.start')) {
      opens();
      run.open.add(`${family} ${event.id}`);
    } else if (event.type.endsWith('.delta'))
      must(run.open.has(`${family} ${event.id}`) && event.text, 'adds to an open part');
    else if (event.type.endsWith('.end')) must(run.open.delete(`${family} ${event.id}`), 'closes an open part');
  };
  events.forEach(follow);
  expect(faults).toEqual([]);
  expect([...runs.keys()], 'runs left open').toEqual([]);
  expect(viaJson(events), 'plain JSON').toStrictEqual([...events]);
}

/** An id that the source reuses, or that two runs share, is given a suffix by whichever decoder meets it twice. */
export function withLooseIds(summary) {
  const ids = summary.tools.map(({ id }) => id);
  const stem = (id) => ids.find((other) => new RegExp(`^${other.replace(/\W/g, '\\$&')}(_\\d+)+$`).test(id)) ?? id;
  return { ...summary, tools: summary.tools.map((tool) => ({ ...tool, id: stem(tool.id) })) };
}

/** Encodes run events, and holds the output to its dialect's rules and to the summary that its capabilities predict. */
export function expectFaithful(events, target) {
  const output = encoded(target, events);
  expect(violations(target, output)).toEqual([]);
  expect(viaJson(output), 'plain JSON').toStrictEqual([...output]);
  expectWellFormed(decoded(target, output));

  // Between the calls of agents that run at once there is no order to keep.
  const agents = new Set(
    events.filter(({ type, parent }) => type === 'run.start' && !parent).map(({ agent }) => agent),
  );
  const byId = (tools) => tools.toSorted((left, right) => left.id.localeCompare(right.id));
  const comparable = (summary) => withLooseIds(agents.size > 1 ? { ...summary, tools: byId(summary.tools) } : summary);
  const spent = ({ type, usage }) => type !== 'usage' || Object.values(usage).some(Boolean);
  const before = comparable(summaryOfRuns(events.filter(spent)));
  const after = comparable(summaryOf(target, output));
  expect(after).toEqual(comparable(predictSummary(events, target.capabilities)));

  const reordered = output.codes.includes('runs-serialised');
  const explanations = {
    text: [],
    outcome: [],
    reasoning: ['reasoning'],
    usage: ['usage', 'failed-usage'],
    tools: ['tool-calls', 'tool-results', 'cut-calls', 'any-arguments', 'repaired-arguments', 'server-calls'],
  };
  for (const [field, codes] of Object.entries(explanations)) {
    const explained = reordered || codes.some((code) => output.codes.includes(code));
    if (!explained) expect(after[field], `${field} differs with no diagnostic`).toEqual(before[field]);
  }
  return output;
}
