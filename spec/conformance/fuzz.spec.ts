// Valid streams, damaged at random. Whatever comes of one is well-formed, or is one of the documented errors.
import fc from 'fast-check';
import { from } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { grammarFaults } from '../../hosts/testing/checks/wellFormed.js';
import { Detection } from '../../lib/codec/detection.js';
import { dialects } from '../../lib/dialects/index.js';
import { ControlRecord, DecodeError, LimitError, readEvents } from '../../lib/index.js';
import { decode, redact, toTranscript } from '../../operators/index.js';
import { handlers, requests, served } from '../hosts/http/support.js';
import { providerStreams } from '../lib/dialects/providerStreams.js';
import { conversation, search } from '../support/arbitraries.js';
import { framed } from '../support/clients.js';
import { describeEachRecording } from '../support/corpus.js';
import { dice, withBadBytes, withBadEvents, withBadField } from '../support/mutate.js';
import { collect, decoded, encoded, settle, summaryOf, violations, writable } from '../support/run.js';

function expectSurvival(dialect, records, roll) {
  const detection = new Detection(Object.values(dialects));
  for (const record of records) detection.push(record);
  violations(dialect, records);
  const { values, error } = settle(from(records).pipe(decode(dialect, { onInvalid: roll(3) ? 'skip' : 'error' })));
  if (error && !(error instanceof DecodeError || error instanceof LimitError)) throw error;
  expect(grammarFaults(values).join('\n')).toBe('');
  collect(from(values).pipe(redact(['other']), toTranscript()));
  const target = writable[roll(writable.length)];
  // What only a dialect itself has goes back to it as it came, damage and all.
  const written = encoded(target, values);
  if (target.id.split('-')[0] !== dialect.id.split('-')[0]) expect(violations(target, written), target.id).toEqual([]);
}

function fuzz(dialect, events, rounds, roll) {
  for (let round = 0; round < rounds * search.effort; round++) {
    const records =
      round % 4 ? withBadEvents(events, roll) : collect(readEvents(withBadBytes(framed(dialect, events), roll)));
    try {
      expectSurvival(dialect, records, roll);
    } catch (error) {
      const intact = new Set(events.map((event) => JSON.stringify(event)));
      error.message += `\nChanged: ${records.map((record) => JSON.stringify(record)).filter((line) => !intact.has(line))}`;
      throw error;
    }
  }
}

it.each(writable.map((dialect) => [dialect.id, dialect]))('damaged %s is survived', (_, dialect) => {
  const roll = dice(search.seed);
  for (const run of fc.sample(conversation, { seed: search.seed, numRuns: 25 }))
    fuzz(dialect, encoded(dialect, run), 8, roll);
});

describe.each(Object.values(dialects).filter((dialect) => !writable.includes(dialect)))('$id', (dialect) => {
  const events = providerStreams[dialect.id];

  it('has a valid stream to damage', () => {
    expect(violations(dialect, events)).toEqual([]);
    expect(summaryOf(dialect, events)).toMatchObject({
      text: 'Hello',
      reasoning: 'Hm',
      tools: [{ id: 'c', args: { command: 'ls' } }],
      outcome: 'completed',
      usage: { input: 9, output: 4 },
    });
  });

  it('is survived when damaged', () => fuzz(dialect, events, 400, dice(search.seed)));
});

describe('what fuzzing has found', () => {
  const rejected = { type: 'tool-input-error', toolCallId: 'c', toolName: 'ls', input: {}, errorText: 'No' };
  const { arcturn, 'ai-sdk': aiSdk } = dialects;

  it('a call that is stated again after its result is one call', () => {
    const { tools } = summaryOf(aiSdk, [
      { type: 'tool-input-start', toolCallId: 'c', toolName: 'ls' },
      rejected,
      rejected,
    ]);
    expect(tools).toEqual([{ id: 'c', name: 'ls', args: {}, isError: true }]);
  });

  it('a prompt of an unknown role gives no time that is not a number', () => {
    const [start] = decoded(arcturn, [{ type: 'runStart', sessionId: 's', prompt: { role: 'new', timestamp: 'now' } }]);
    expect(start).not.toHaveProperty('at');
  });
});

describeEachRecording(({ dialect, events }) => {
  it('is survived when damaged', () => {
    const records = events.filter((event) => !(event instanceof ControlRecord));
    fuzz(dialect, records, 8, dice(search.seed + JSON.stringify(records).length));
  });
});

describe.each(Object.keys(handlers))('the %s handler', (protocol) => {
  it('answers a damaged request with a stream, or with a refusal that is not a 500', async () => {
    const { prompt, approve } = requests[protocol];
    const { fetch, errors } = served(protocol);
    const roll = dice(search.seed);
    const statuses = new Set();
    for (let round = 0; round < 600 * search.effort; round++) {
      const valid = JSON.parse(
        prompt('chat', {
          threadId: `${round}`,
          before: [
            ['user', 'Hi'],
            ['assistant', 'Ho'],
          ],
        }).body,
      );
      const answer = JSON.parse(approve('id').body);
      valid.messages.splice(2, 0, ...answer.messages);
      const meant = roll(4) ? valid : answer;
      const body = round % 4 ? JSON.stringify(withBadField(meant, roll)) : withBadBytes(JSON.stringify(meant), roll);
      const response = await fetch('http://127.0.0.1/', { ...prompt(''), body });
      await response.text();
      statuses.add(response.status);
      expect(response.status, `${errors.at(-1)?.stack}\n${body}`).not.toBe(500);
    }
    expect(statuses).toEqual(new Set([200, 400, 409]));
  });
});
