import { map } from 'rxjs';
import { say, subagent } from '../../hosts/testing/index.js';
import { ofType, withDepth } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed } from '../support/operators.js';

itIsPictured('withDepth()', 'gives each event the depth of its run', ({ play, expectObservable }) => {
  const source = play('-"A"     -s       -"B"     -|', { s: subagent('scout', say('x')) });
  const expected = '   -"A at 0"-"x at 1"-"B at 0"-|';
  const deltas = source.pipe(withDepth(), ofType('text.delta'));
  expectObservable(deltas.pipe(map(({ text, depth }) => `${text} at ${depth}`))).toBe(expected);
});

itHasManners(withDepth);
itKeepsRunsWellFormed(withDepth);
