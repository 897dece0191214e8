import fc from 'fast-check';
import { map } from 'rxjs';
import { expect, it } from 'vitest';
import { abort, call, callInput, emit, end, result, script } from '../../hosts/testing/index.js';
import { dropSubagents, summarize, toolCalls } from '../../operators/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { expectWellFormed } from '../support/conformance.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

const outline = (exchange) => `${exchange.call.name}: ${exchange.result?.status ?? 'no result'}`;

itIsPictured('toolCalls()', 'pairs each call with its result, as that comes', ({ play, expectObservable }) => {
  const source = play('-[call:read]-[call:list]-r                 -|', { r: result('ok', { of: 'list' }) });
  const expected = '   --          --          -"list: succeeded"-["read: no result" |]';
  expectObservable(source.pipe(toolCalls(), map(outline))).toBe(expected);
});

it('waits for a result that comes in the next run', () => {
  const late = emit({ type: 'tool.result', id: 'call-1', status: 'denied', content: [] });
  expect(through(script(call('read'), end(), late), toolCalls()).map(outline)).toEqual(['read: denied']);
});

it('leaves out a call whose arguments were cut off', () => {
  expect(through(script(callInput('read', '{"a'), abort()), toolCalls())).toEqual([]);
});

it('gives every call of generated runs exactly once', () =>
  fc.assert(
    fc.property(conversation, (events) => {
      const calls = events.filter(({ type }) => type === 'tool.call');
      const paired = through(events, toolCalls()).map((exchange) => exchange.call);
      expect(paired).toHaveLength(calls.length);
      expect(new Set(paired)).toEqual(new Set(calls));
    }),
    seeded(100),
  ));

it("gives a sub-agent's call once when a later run resumes it", () => {
  const events = [
    { type: 'run.start', run: 'a' },
    { type: 'run.start', run: 'child', parent: { run: 'a' } },
    { type: 'tool.call', run: 'child', id: 'c', name: 'read', args: {} },
    { type: 'run.end', run: 'child', outcome: 'completed' },
    { type: 'run.end', run: 'a', outcome: 'completed' },
    { type: 'run.start', run: 'b', resumes: 'a' },
    { type: 'run.start', run: 'child', parent: { run: 'b' }, resumes: 'child' },
    { type: 'tool.result', run: 'child', id: 'c', status: 'succeeded', content: [] },
  ];
  expect(through(events, toolCalls()).map(outline)).toEqual(['read: succeeded']);
  expect(through(events.slice(0, 5), toolCalls()).map(outline)).toEqual(['read: no result']);
  expectWellFormed(through(events, dropSubagents({ keepDepth: 1 })));
});

it('agrees with summarize on a call that stays pending through several runs', () => {
  const resume = (resumes) => emit({ type: 'run.start', resumes });
  const events = script(call('read'), resume('run-1'), resume('run-2'), result('ok'));
  expect(through(events, toolCalls()).map(outline)).toEqual(['read: succeeded']);
  expect(through(events, summarize())).toMatchObject([{ tools: [{ isError: false }] }]);
  expectWellFormed(events);
});

itHasManners(toolCalls);
