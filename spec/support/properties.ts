import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conversation, damage, seeded, singleRun } from './arbitraries.js';
import { expectFaithful, expectWellFormed } from './conformance.js';
import { decoded, encoded, ofType, summaryOf, summaryOfRuns, translated, violations, writable } from './run.js';

/**
 * The properties that hold of every writable dialect, as the source of each pair. `showsEnding(read)` says whether a
 * stream that stops after `read` has shown an ending. Where it has not, reading it as a success is a fault.
 */
export function itHoldsForGeneratedRuns(source, showsEnding) {
  it('writes any runs validly, with their content exactly once', () => {
    fc.assert(
      fc.property(conversation, (runs) => void expectFaithful(runs, source)),
      seeded(150),
    );
  });

  it('closes run events that were dropped, repeated or swapped', () => {
    fc.assert(
      fc.property(conversation, damage, (runs, edit) => {
        expect(violations(source, encoded(source, edit(runs)))).toEqual([]);
      }),
      seeded(100),
    );
  });

  it('loses nothing on a trip into itself', () => {
    fc.assert(
      fc.property(singleRun, (run) => {
        const stream = encoded(source, run);
        const again = translated(source, source, stream);
        expect(again.diagnostics.filter(({ kind }) => kind === 'loss')).toEqual([]);
        expect(summaryOf(source, again)).toEqual(summaryOf(source, stream));
      }),
      seeded(100),
    );
  });

  describe.each(writable)('into $id', (target) => {
    it('gives valid output, with content exactly once', () => {
      fc.assert(
        fc.property(conversation, (runs) => {
          const stream = encoded(source, runs);
          const output = expectFaithful(decoded(source, stream), target);
          expect(translated(source, target, stream)).toEqual(output);
        }),
        seeded(25),
      );
    });

    it('never shows a cut as a success, wherever it falls', () => {
      fc.assert(
        fc.property(singleRun, (run) => {
          const stream = encoded(source, run);
          for (let length = 1; length < stream.length; length++) {
            const read = stream.slice(0, length);
            const output = translated(source, target, read);
            expect(violations(target, output)).toEqual([]);
            if (!showsEnding(read)) expect(summaryOf(target, output).outcome).not.toBe('completed');
          }
        }),
        seeded(4),
      );
    });

    it('stays valid and keeps the text when source events are dropped, repeated or swapped', () => {
      fc.assert(
        fc.property(conversation, damage, (generated, edit) => {
          const runs = decoded(source, edit(encoded(source, generated)));
          const output = encoded(target, runs);
          expectWellFormed(runs);
          expect(violations(target, output)).toEqual([]);
          const sorted = ({ text }) => text.split('').sort().join('');
          expect(sorted(summaryOf(target, output))).toBe(sorted(summaryOfRuns(runs)));
          const fails = ofType(runs, 'run.end').some(({ outcome }) => outcome !== 'completed');
          if (!fails && ofType(runs, 'run.end').length > 0) expect(summaryOf(target, output).outcome).toBe('completed');
        }),
        seeded(25),
      );
    });
  });
}
