import fc from 'fast-check';
import { concatMap, from, mergeMap, take, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import { ask, call, emit, end, marbles, say, script } from '../../hosts/testing/index.js';
import { splitRuns } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { expectWellFormed } from '../support/conformance.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';
import { settle } from '../support/run.js';

itIsPictured('splitRuns()', 'emits an Observable for each run', ({ play, expectObservable }) => {
  const runs = play('-"One"-[end]-"Two"-"!"-|').pipe(splitRuns());
  expectObservable(runs).toBe('-r---r---|', { r: expect.anything() });
});

it('gives each of several overlapping runs whole, with its sub-agents, even to a late subscriber', () =>
  fc.assert(
    fc.property(conversation, (events) => {
      const runs = through(
        events,
        splitRuns(),
        concatMap((run) => run.pipe(toArray())),
      );
      expect(runs).toHaveLength(events.filter(({ type, parent }) => type === 'run.start' && !parent).length);
      for (const run of runs) expectWellFormed(run);
      const letters = (all) =>
        [...all.flatMap(({ type, text }) => (type === 'text.delta' ? text.split('') : []))].sort();
      expect(letters(runs.flat())).toEqual(letters(events));
    }),
    seeded(100),
  ));

it('keeps the source for as long as a run is being read', () =>
  marbles(({ play, expectRun, expectSubscriptions }) => {
    const source = play('-"a"-"b"-[end]-"c"-|');
    expectRun(
      source.pipe(
        splitRuns(),
        take(1),
        mergeMap((run) => run),
      ),
    ).toBe('-"a"-"b"-|');
    expectSubscriptions(source.subscriptions).toBe('^----!');
  }));

it('keeps the answers to what the run before left pending', () => {
  const events = script(
    call('read'),
    ask(),
    end(),
    emit({ type: 'approval.decision', id: 'approval-1', call: 'call-1', verdict: 'allow' }),
    emit({ type: 'tool.result', id: 'call-1', status: 'succeeded', content: [] }),
  );
  expect(
    through(
      events,
      splitRuns(),
      concatMap((run) => run),
    ),
  ).toEqual(events);
});

it('aborts a run for a latecomer once everyone has left', () => {
  const [run] = through(script(say('a')), splitRuns(), take(1));
  expect(through(run).at(-1)).toMatchObject({ type: 'run.end', outcome: 'aborted' });
});

it('fails a run that has more to keep than the limit allows', () => {
  const notices = Array.from({ length: 20 }, () => emit({ type: 'notice', level: 'info', text: 'x' }));
  const { values, error } = settle(from(script(...notices)).pipe(splitRuns({ limits: { held: 10 } })));
  expect(error.name).toBe('LimitError');
  expect(through(values[0]).at(-1)).toMatchObject({ type: 'run.end', outcome: 'error' });
});

itHasManners(
  () => (source) =>
    source.pipe(
      splitRuns(),
      mergeMap((run) => run),
    ),
);
