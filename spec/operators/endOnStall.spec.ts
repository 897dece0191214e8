import { NEVER } from 'rxjs';
import { it } from 'vitest';
import { call, callInput, fail, marbles } from '../../hosts/testing/index.js';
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

it.each([
  ['that the provider runs', call('search', {}, { server: true })],
  ['whose source does not end the response first', call('read')],
])('gives toolMs to a tool %s', (_, c) =>
  marbles(({ play, expectRun }) => {
    const source = play('-c--------[result:ok]|', { c });
    expectRun(source.pipe(endOnStall(4, { toolMs: 10 }))).toEqual(source);
  }),
);

it('does not give toolMs to a call that was cut off, or to a model that is still writing', () =>
  marbles(({ play, expectRun }) => {
    const moves = { ...stalled, i: callInput('read', '{') };
    const guarded = (diagram) => play(diagram, moves).pipe(endOnStall(4, { toolMs: 10 }));
    expectRun(guarded('[i retry]')).toBe('[i tool.input.cut retry]---[x |]', moves);
    expectRun(guarded('[call:read "a"]')).toBe('[call:read "a"]---[x |]', moves);
  }));

itHasManners(() => endOnStall(50));
itKeepsRunsWellFormed(() => endOnStall(1000));
