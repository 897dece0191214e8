import { expect, it } from 'vitest';
import { say, script, subagent } from '../../hosts/testing/index.js';
import { selectSubagents } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { summaryOfRuns } from '../support/run.js';

itIsPictured('selectSubagents()', 'makes top-level runs of sub-agents', ({ play, expectRun }) => {
  const source = play('-"A"-[call:ask]-s  -[result:ok]-"B"-|', { s: subagent('scout', say('x')) });
  const expected = '   --  --         -"x"--          --  -|';
  expectRun(source.pipe(selectSubagents())).toBe(expected);
});

it('chooses by the start and the depth', () => {
  const events = script(subagent('one', say('1'), subagent('two', say('2'))), subagent('three', say('3')));
  const text = (where) => summaryOfRuns(through(events, selectSubagents(where))).text;
  expect(text((start) => start.agent === 'three')).toBe('3');
  expect(text((_, depth) => depth === 2)).toBe('2');
});

itHasManners(selectSubagents);
itKeepsRunsWellFormed(selectSubagents);
