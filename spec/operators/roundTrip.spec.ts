// A stream that goes back to its own dialect brings notes on how it was written. They must fit what an operator made of it.
import { describe, expect, it } from 'vitest';
import { say, script, think, usage } from '../../hosts/testing/index.js';
import { dropReasoning, dropSubagents, extractThinking, mergeDeltas, redact } from '../../operators/index.js';
import { wellFormed } from '../../operators/support/wellFormed.js';
import { describeEachRecording } from '../support/corpus.js';
import { through } from '../support/operators.js';
import { decoded, encoded, summaryOf, summaryOfRuns, violations, writable } from '../support/run.js';

const operators = Object.entries({
  extractThinking: extractThinking(),
  'extractThinking, starting inside': extractThinking({ startsInside: true }),
  dropReasoning: dropReasoning(),
  dropSubagents: dropSubagents(),
  mergeDeltas: mergeDeltas(),
  redact: redact(['e ', 'B']),
});
const words = ({ text, reasoning }) => ({ text, reasoning });

function itGoesBack(dialect, events) {
  it.each(operators)('holds the words that %s leaves, once each', (_, operator) => {
    const changed = through(decoded(dialect, events), operator);
    const written = encoded(dialect, changed);
    expect(words(summaryOf(dialect, written))).toEqual(words(summaryOfRuns(changed)));
    if (violations(dialect, events).length === 0) expect(violations(dialect, written)).toEqual([]);
  });
}

describe.each(writable)('$id', (dialect) => {
  itGoesBack(dialect, encoded(dialect, script(think('So'), say('A<think>Hm', '</think>B'), usage(1, 2))));
});

describeEachRecording(({ dialect, events }) => {
  it('is unchanged by an operator that only follows it', () => {
    const runEvents = decoded(dialect, events);
    expect(through(runEvents, wellFormed())).toEqual(runEvents);
  });

  if (writable.includes(dialect)) itGoesBack(dialect, events);
});

it('keeps a count of zero tokens that a source has measured', () => {
  const events = script(say('Hi'), usage(1, 1)).map((event) =>
    event.type === 'usage' ? { ...event, usage: { input: 0, output: 0 } } : event,
  );
  expect(summaryOfRuns(through(events, dropReasoning())).usage).toEqual({ input: 0, output: 0 });
});
