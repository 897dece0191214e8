import { expect, it } from 'vitest';
import { ControlRecord } from '../../lib/index.js';
import { expectFaithful, expectWellFormed } from './conformance.js';
import { decoded, ofType, summaryOfRuns, writable } from './run.js';

export const done = new ControlRecord({ kind: 'done' });

/** What a stream is read as: its summary, and what that leaves out. */
export function reading(dialect, stream) {
  const events = decoded(dialect, stream);
  expectWellFormed(events);
  const topLevel = new Set(ofType(events, 'run.start').flatMap(({ run, parent }) => (parent ? [] : run)));
  const own = events.filter(({ run }) => topLevel.has(run));
  const parts = new Map();
  for (const { id, text } of ofType(own, 'text.delta')) parts.set(id, (parts.get(id) ?? '') + text);
  return {
    ...summaryOfRuns(events),
    events,
    codes: events.codes,
    parts: [...parts.values()],
    outcomes: ofType(own, 'run.end').map(({ outcome }) => outcome),
    error: ofType(own, 'run.end').at(-1)?.error,
    stop: ofType(own, 'response.end').at(-1)?.stop,
    runnable: ofType(own, 'tool.call').map(({ id }) => id),
    statuses: ofType(own, 'tool.result').map(({ status }) => status),
    progress: ofType(own, 'tool.progress').flatMap(({ text }) => text || []),
    verdicts: ofType(own, 'approval.decision').map(({ verdict }) => verdict),
    signatures: events.flatMap(({ signature }) => signature ?? []),
    abandoned: ofType(own, 'step.end').filter(({ abandoned }) => abandoned).length,
    subagentText: ofType(events, 'text.delta')
      .flatMap(({ run, text }) => (topLevel.has(run) ? [] : text))
      .join(''),
  };
}

/** A spec for each `[behaviour, stream, what it is read as]`. Each stream must also translate into every dialect. */
export function itReads(dialect, cases) {
  it.each(cases)('%s', (_, stream, expected) => {
    const read = reading(dialect, stream);
    expect(read).toMatchObject(expected);
    for (const target of writable) expectFaithful(read.events, target);
  });
}
