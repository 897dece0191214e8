import { describe, expect, it } from 'vitest';
import { call, result, say, script, subagent } from '../../../../hosts/testing/index.js';
import { arcturn } from '../../../../lib/dialects/index.js';
import { decoded, ofType } from '../../../support/run.js';

/** Two calls that are both running, and then the given events. */
function during(...events) {
  const whole = script(arcturn, call('task', { task: 'one' }), call('task', { task: 'two' }), result(), result());
  const starts = ofType(whole, 'toolStart');
  return decoded(arcturn, [...whole.slice(0, whole.indexOf(starts[0])), ...starts, ...events]);
}
const start = (task) => ({ type: 'subagentStart', agentId: task, task });
const parentsOf = (events) => ofType(events, 'run.start').flatMap(({ parent }) => (parent ? [parent.call] : []));

describe('an arcturn sub-agent, which names no call,', () => {
  it('belongs to the running call with its task, and else to the only one left', () => {
    expect(parentsOf(during(start('two'), start('other')))).toEqual(['call-2', 'call-1']);
  });

  it('belongs to none when it could be either', () => {
    expect(parentsOf(during(start('other')))).toEqual([undefined]);
  });

  it('says its result if it streamed nothing, and fails if its end says so', () => {
    const end = (agentId, isError) => ({ type: 'subagentEnd', agentId, resultText: agentId, isError });
    const events = during(start('one'), end('one', false), start('two'), end('two', true));
    expect(ofType(events, 'text.delta')).toMatchObject([{ text: 'one' }]);
    expect(ofType(events, 'run.end').slice(0, 2)).toMatchObject([{ outcome: 'completed' }, { outcome: 'error' }]);
  });

  it('does not say again a result that it streamed', () => {
    const events = decoded(arcturn, script(arcturn, call('task'), subagent('scout', say('Found')), result()));
    expect(ofType(events, 'text.delta')).toMatchObject([{ text: 'Found' }]);
  });
});
