import { expect, it } from 'vitest';
import { say, script, subagent } from '../../hosts/testing/index.js';
import { dropSubagents } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';

itIsPictured('dropSubagents()', 'leaves sub-agents out, and keeps their calls', ({ play, expectRun }) => {
  const source = play('-"A"-[call:ask]-s-[result:ok]-"B"-|', { s: subagent('scout', say('x')) });
  const expected = '   -"A"-[call:ask]---[result:ok]-"B"-|';
  expectRun(source.pipe(dropSubagents())).toBe(expected);
});

it('keeps those down to a depth', () => {
  const events = script(subagent('one', say('1'), subagent('two', say('2'))));
  expect(through(events, dropSubagents({ keepDepth: 1 })).flatMap(({ text }) => text ?? [])).toEqual(['1']);
});

itHasManners(dropSubagents);
itKeepsRunsWellFormed(dropSubagents);
