import { expect, it } from 'vitest';
import { say, script, subagent, think } from '../../hosts/testing/index.js';
import { textDeltas } from '../../operators/index.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

itIsPictured('textDeltas()', "gives the top-level agent's text alone", ({ play, expectObservable }) => {
  const source = play('-~"Hmm"-"Hel"-s-"lo"-|', { s: subagent('scout', say('x')) });
  const expected = '   --     -"Hel"---"lo"-|';
  expectObservable(source.pipe(textDeltas())).toBe(expected);
});

it('gives the reasoning on request', () => {
  expect(through(script(think('H', 'm'), say('Hi')), textDeltas('reasoning'))).toEqual(['H', 'm']);
});

itHasManners(textDeltas);
