import { NEVER } from 'rxjs';
import { it } from 'vitest';
import { fail, marbles } from '../../hosts/testing/index.js';
import { endOnStall } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed } from '../support/operators.js';

const stalled = { x: fail('The run stalled: nothing came for 4 ms.', 'stalled') };

itIsPictured(
  'endOnStall(4)',
  'fails a run that goes quiet, and leaves its source',
  ({ play, expectRun, expectSubscriptions }) => {
    const source = play('-"a"--"b"--------"c"-|');
    const expected = '   -"a"--"b"---[x |]';
    expectRun(source.pipe(endOnStall(4))).toBe(expected, stalled);
    expectSubscriptions(source.subscriptions).toBe('^-------!');
  },
);

it('fails when no run starts', () =>
  marbles(({ expectRun }) => expectRun(NEVER.pipe(endOnStall(9, { firstMs: 4 }))).toBe('----[x |]', stalled)));

it.each([
  ['between runs', '-"a"[end]---------"b"|', {}],
  ['waiting for an approval', '-[call:read][ask]---------[allow][result:ok]|', {}],
  ['that a tool is given', '-[call:read][progress:x]--------[result:ok]|', { toolMs: 10 }],
])('does not count time %s', (_, diagram, options) =>
  marbles(({ play, expectRun }) => {
    const source = play(diagram);
    expectRun(source.pipe(endOnStall(4, options))).toEqual(source);
  }),
);

itHasManners(() => endOnStall(50));
itKeepsRunsWellFormed(() => endOnStall(1000));
