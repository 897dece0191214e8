import { expect, it } from 'vitest';
import { call, result, say, script } from '../../hosts/testing/index.js';
import { arcturn, inbrowserSession, makaio } from '../../lib/dialects/index.js';
import { ofType } from '../../operators/index.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

itIsPictured("ofType('tool.*')", 'keeps a family of events', ({ play, expectObservable }) => {
  const source = play('-"Hi"-[call:read]-[result:ok]              -"Done"-|');
  const expected = '   --   -[tool.call]-[tool.start tool.result]--     -|';
  expectObservable(source.pipe(ofType('tool.*'))).toBe(expected);
});

it.each([
  [arcturn, 'toolEnd', 'type'],
  [inbrowserSession, 'tool_finished', 'kind'],
  [makaio, 'agent.tool.completed', 'subject'],
])('reads the tag of $id', (dialect, name, tag) => {
  const events = script(dialect, call('read'), result('ok'), say('Done'));
  expect(through(events, ofType(name)).map((event) => event[tag])).toEqual([name]);
});

it('does not take a longer word for a family', () => {
  expect(through([{ type: 'toolbox' }, { type: 'tool.call' }], ofType('tool.*'))).toEqual([{ type: 'tool.call' }]);
});

itHasManners(() => ofType('text.delta'));
