import { expect, it } from 'vitest';
import { Detection } from '../../lib/codec/detection.js';
import { dialects } from '../../lib/dialects/index.js';
import { ControlRecord } from '../../lib/index.js';
import { expectFaithful, expectWellFormed, withLooseIds } from '../support/conformance.js';
import { describeEachRecording } from '../support/corpus.js';
import { decoded, summaryOf, translated, violations, writable } from '../support/run.js';

/** The format gives no answer for the id of a call that has none, or for arguments that were cut off. */
function loosened(expected, runs) {
  const cut = runs.flatMap(({ type, id }) => (type === 'tool.input.cut' ? id : []));
  const loosen = (tool) => ({
    ...tool,
    id: tool.id ?? expect.any(String),
    args: cut.includes(tool.id) ? {} : tool.args,
  });
  return { ...expected, tools: expected.tools.map(loosen) };
}

/** The dialect that writes a recording's own shape. */
function ownShape({ dialect, events }) {
  if (dialect.id !== 'pi') return dialect;
  if (!events.some(({ type }) => type === 'agent_start')) return dialects['pi-five'];
  return events.some(({ type, usage }) => type === 'message_update' && usage) ? dialects['pi-json'] : dialect;
}

/** An event without pi's drafts, which depend on how far the provider had run ahead, and which are rebuilt. */
function withoutDrafts(event) {
  if (event.type === 'message_update') return { ...event.assistantMessageEvent, partial: undefined };
  // pi 0.73 lists only the failed message when its loop throws.
  if (event.type === 'agent_end' && event.messages.at(-1).stopReason === 'error') {
    return { ...event, messages: event.messages.slice(-1) };
  }
  const isDraft = event.type === 'message_start' && event.message.role === 'assistant';
  return isDraft ? { type: event.type, model: event.message.model } : event;
}

/** AG-UI's chunks and retired thinking events come back in the long form of 1.0. */
const isShorthand = ({ type }) => /_CHUNK$|^THINKING_/.test(type);

describeEachRecording((recording) => {
  const { dialect, events, expected } = recording;

  it('gives its expected summary, from well-formed events', () => {
    const runs = decoded(dialect, events);
    expectWellFormed(runs);
    expect(withLooseIds(summaryOf(dialect, events))).toEqual(loosened(expected, runs));
  });

  it('is detected', () => {
    const detection = new Detection(Object.values(dialects));
    for (const event of events) detection.push(event);
    expect(detection.candidates).toContain(dialect);
  });

  it('passes check unless it is cut off', () => {
    expect(violations(dialect, events).length > 0).toBe(expected.outcome === 'truncated');
  });

  it.each(writable)('translates into $id', (target) => {
    expectFaithful(decoded(dialect, events), target);
  });

  it('stays valid in every dialect, wherever it is cut', () => {
    for (let length = 1; length < events.length; length++) {
      const runs = decoded(dialect, events.slice(0, length));
      expectWellFormed(runs);
      if (runs.some(({ type }) => type === 'run.start')) for (const target of writable) expectFaithful(runs, target);
    }
  });

  const returns = writable.includes(dialect) && expected.outcome !== 'truncated';
  it.runIf(returns)('comes back whole from a trip into its own dialect', () => {
    const own = ownShape(recording);
    const output = translated(own, own, events);
    expect(output.diagnostics.filter(({ kind }) => kind === 'loss')).toEqual([]);
    const written = output.map(withoutDrafts);
    let position = 0;
    const missing = events
      .filter((event) => !(event instanceof ControlRecord))
      .map(withoutDrafts)
      .filter((event) => {
        const found = written.findIndex((candidate, at) => at >= position && equal(candidate, event));
        if (found >= 0) position = found + 1;
        return found < 0 && (event.delta ?? event.params?.update?.content?.text) !== '' && !isShorthand(event);
      });
    expect(missing).toEqual([]);
  });
});

/** Equality, apart from the order of keys and from empty text blocks. */
function equal(left, right) {
  const sorted = (_, value) => {
    if (Array.isArray(value)) return value.filter((item) => item?.text !== '');
    return value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
      : value;
  };
  return JSON.stringify(left, sorted) === JSON.stringify(right, sorted);
}
