import { expect, it } from 'vitest';
import { makaio } from '../../../../lib/dialects/index.js';
import { decoded, encoded, ofType, violations } from '../../../support/run.js';

const input = (text, more) => ({ type: 'input', role: 'user', content: [{ type: 'text', text }], ...more });
const run = (start, ...events) => [
  { type: 'run.start', run: 'r', ...start },
  ...events,
  { type: 'text.delta', run: 'r', id: 't', text: 'Done' },
  { type: 'run.end', run: 'r', outcome: 'completed' },
];
const waiting = [input('One', { id: 'a' }), input('Two', { id: 'b' })];

it.each([
  ['taken by a run', [...waiting, ...run({ takes: ['a', 'b'] })], ['a merged b', 'b completed'], ['One', 'Two']],
  ['never taken', [...waiting, ...run({ takes: ['a'] })], ['a completed', 'b rejected'], ['One', 'Two']],
  [
    'taken by a run with a prompt of its own',
    [waiting[0], ...run({ takes: ['a'] }, input('Own', { run: 'r' }))],
    ['a completed'],
    ['One', 'Own'],
  ],
  [
    'taken by another agent',
    [...waiting, ...run({ takes: ['a', 'b'], agent: 'other' })],
    ['a merged r', 'b merged r', 'r completed'],
    ['One', 'Two', 'One', 'Two'],
  ],
])("writes another dialect's queued messages, %s", (_, events, closings, texts) => {
  const written = encoded(makaio, events);
  expect(violations(makaio, written)).toEqual([]);
  expect(written.codes).not.toContain('queued-inputs');
  const closed = ofType(written, 'agent.user_message.completed').map(({ payload }) => payload);
  expect(
    closed.map(({ messageId, outcome, mergedInto = '' }) => `${messageId} ${outcome} ${mergedInto}`.trim()),
  ).toEqual(closings);
  const read = decoded(makaio, written);
  expect(ofType(read, 'input').flatMap(({ content }) => content.map(({ text }) => text))).toEqual(texts);
  expect(ofType(read, 'run.end')).toMatchObject([{ outcome: 'completed' }]);
});
