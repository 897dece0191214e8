import fc from 'fast-check';
import { concatMap, mergeMap, take, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import { marbles } from '../../hosts/testing/index.js';
import { splitRuns } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { expectWellFormed } from '../support/conformance.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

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

itHasManners(
  () => (source) =>
    source.pipe(
      splitRuns(),
      mergeMap((run) => run),
    ),
);
