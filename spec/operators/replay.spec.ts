import fc from 'fast-check';
import { expect, it } from 'vitest';
import { marbles } from '../../hosts/testing/index.js';
import { arcturn } from '../../lib/dialects/index.js';
import { readEvents } from '../../lib/index.js';
import { encode, RecordingError, record, replay } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { itIsPictured, through } from '../support/operators.js';
import { settle, summaryOfRuns } from '../support/run.js';

function recordingOf(diagram, error?) {
  let text = '';
  marbles(({ play, flush }) => {
    settle(play(diagram, {}, error).pipe(record((line) => (text += line))));
    flush();
  });
  return text;
}
const atOnce = (text) => settle(readEvents(text).pipe(replay({ speed: Infinity })));

const recorded = '--"a"---"b"---[call:read]-|';
const recording = recordingOf(recorded);

itIsPictured('replay({ speed: 2 })', 'plays a recording at another speed', ({ play, expectRun }) => {
  const expected = '-"a"-"b"-[call:read]|';
  play(recorded).subscribe();
  expectRun(readEvents(recording).pipe(replay({ speed: 2 }))).toBe(expected);
});

it('plays a failure at its time, into any dialect', () => {
  const text = recordingOf('-"a"--#', new Error('Lost'));
  marbles(({ expectRun }) => {
    expectRun(readEvents(text).pipe(replay(), encode(arcturn)), { dialect: arcturn }).toBe(
      '-"a"--[fail:Lost #]',
      {},
      /Lost/,
    );
  });
});

it('gives back exactly the events that were recorded', () =>
  fc.assert(
    fc.property(conversation, (events) => {
      let text = '';
      through(
        events,
        record((line) => (text += line)),
      );
      expect(JSON.stringify(atOnce(text).values, sortKeys)).toBe(JSON.stringify(events, sortKeys));
    }),
    seeded(100),
  ));

const sortKeys = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

it('opens a recording of format version 1', () => {
  const lines = [
    '{"format":"agent-rx-recording","version":1}',
    '{"t":0,"event":{"type":"run.start","run":"r"}}',
    '{"t":5,"event":{"type":"text.delta","run":"r","id":"p","text":"Hi"}}',
    '{"t":9,"event":{"type":"run.end","run":"r","outcome":"completed"}}',
    '{"t":9,"complete":true}',
  ];
  expect(summaryOfRuns(atOnce(`\ufeff${lines.join('\r\n')}`).values)).toMatchObject({
    text: 'Hi',
    outcome: 'completed',
  });
});

it('plays all of a recording that was cut off, and ends it as truncated', () => {
  const text = recordingOf('"a""b"|');
  const { values, completed } = atOnce(text.slice(0, text.indexOf('"b"')));
  expect([summaryOfRuns(values), completed]).toMatchObject([{ text: 'a', outcome: 'truncated' }, true]);
});

it.each([
  ['', /no header/],
  ['{"type":"agent_start"}', /not the header/],
  ['{"format":"agent-rx-recording","version":2}', /version 2, and this release reads version 1/],
  ['{"format":"agent-rx-recording","version":1}\n{"t":-1,"complete":true}', /record 1: field "t"/],
])('says what is wrong with %j', (text, problem) => {
  const { error } = atOnce(text);
  expect(error).toBeInstanceOf(RecordingError);
  expect(error.message).toMatch(problem);
});
