import { expect, it } from 'vitest';
import { emit, say, script, think } from '../../hosts/testing/index.js';
import { dropReasoning } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { encoded, writable } from '../support/run.js';

itIsPictured('dropReasoning()', 'leaves reasoning out', ({ play, expectRun }) => {
  const source = play('-~"Hmm"-"Hi"-|');
  const expected = '   --     -"Hi"-|';
  expectRun(source.pipe(dropReasoning())).toBe(expected);
});

it('leaves no trace of it in any dialect, its signature included', () => {
  const signed = emit({ type: 'signature', of: 'reasoning', id: 'part-1', signature: 'SIGNED' });
  const events = through(script(think('PRIVATE'), signed, say('Hi')), dropReasoning());
  for (const dialect of writable) expect(JSON.stringify(encoded(dialect, events))).not.toMatch(/PRIVATE|SIGNED/);
});

itHasManners(dropReasoning);
itKeepsRunsWellFormed(dropReasoning, { closesCuts: false });
