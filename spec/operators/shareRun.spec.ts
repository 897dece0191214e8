import fc from 'fast-check';
import { concat, from, Subject, throwError } from 'rxjs';
import { expect, it } from 'vitest';
import { call, cut, emit, marbles, progress, say, script } from '../../hosts/testing/index.js';
import { LimitError } from '../../lib/index.js';
import { shareRun, toTranscript } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { expectWellFormed } from '../support/conformance.js';
import { itIsPictured, through } from '../support/operators.js';
import { collect, settle, summaryOfRuns } from '../support/run.js';

itIsPictured(
  'shareRun()',
  'gives a latecomer the run so far, and then live events',
  ({ play, expectRun, expectSubscriptions }) => {
    const source = play('-"a"-"b"-"c"-      "d"-|');
    const late = '       --  --  --  "abc"  "d"-|';
    const shared = source.pipe(shareRun());
    expectRun(shared).toBe('-"a"-"b"-"c"-"d"-|');
    expectRun(shared, { subscription: '------^' }).toBe(late);
    expectSubscriptions(source.subscriptions).toBe('^--------!');
  },
);

it('ends every viewer with the same transcript, whenever it joins', () =>
  fc.assert(
    fc.property(conversation, fc.nat(), (events, position) => {
      const source = new Subject();
      const shared = source.pipe(shareRun());
      const first = settle(shared);
      const joinsAt = position % events.length;
      for (const event of events.slice(0, joinsAt)) source.next(event);
      const late = settle(shared);
      for (const event of events.slice(joinsAt)) source.next(event);
      source.complete();
      const transcript = ({ values }) => through(values, toTranscript()).at(-1);
      for (const viewer of [late, settle(shared)]) {
        expectWellFormed(viewer.values);
        expect(transcript(viewer)).toEqual(transcript(first));
      }
    }),
    seeded(200),
  ));

it('keeps as much for 10,000 deltas as for one', () => {
  const kept = (count) => {
    const pieces = Array.from({ length: count }, () => 'x');
    const shared = from(script(say(...pieces), call('run'), ...pieces.map((piece) => progress(piece)))).pipe(
      shareRun(),
    );
    collect(shared);
    return collect(shared).length;
  };
  expect(kept(10_000)).toBe(kept(1));
});

it('aborts the run when nobody has watched it for the grace period, and never starts it again', () =>
  marbles(({ play, expectRun, expectSubscriptions }) => {
    const source = play('-"a"-----------"b"|');
    const shared = source.pipe(shareRun({ graceMs: 3 }));
    expectRun(shared, { subscription: '^-!' }).toBe('-"a"');
    expectRun(shared, { subscription: '----^-!' }).toBe('----"a"');
    expectRun(shared, { subscription: '-----------^' }).toBe('-----------["a" abort |]');
    expectSubscriptions(source.subscriptions).toBe('^--------!');
  }));

it('shows a latecomer the failure of the source', () => {
  const shared = concat(
    script(say('a'), cut()),
    throwError(() => new Error('Lost')),
  ).pipe(shareRun());
  settle(shared);
  const { values, error } = settle(shared);
  expect([summaryOfRuns(values).outcome, error.message]).toEqual(['error', 'Lost']);
});

it('fails visibly when there is more to keep than the limit allows', () => {
  const notices = Array.from({ length: 20 }, () => emit({ type: 'notice', level: 'info', text: 'x' }));
  const { values, error } = settle(from(script(...notices)).pipe(shareRun({ limits: { held: 10 } })));
  expect(error).toBeInstanceOf(LimitError);
  expectWellFormed(values);
});
