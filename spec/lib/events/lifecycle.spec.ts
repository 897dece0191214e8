import { describe, expect, it } from 'vitest';
import { Lifecycle } from '../../../lib/events/lifecycle.js';
import { defaultLimits, LimitError } from '../../../lib/index.js';

/** Each line is an event's type and its id. What is not a line is a whole event. */
function through(lines, { limits = {}, strictOrder = false } = {}) {
  const [events, repairs] = [[], []];
  const lifecycle = new Lifecycle({
    limits: { ...defaultLimits, ...limits },
    strictOrder,
    report: { repair: (code) => repairs.push(code), lose() {} },
    sinkFor: () => (event) => events.push(event),
  });
  const fields = { run: 'r', text: 'x', name: 'ls', args: {}, status: 'succeeded', outcome: 'completed' };
  for (const line of ['run.start', ...lines]) {
    const [type, id] = typeof line === 'string' ? line.split(' ') : [];
    lifecycle.push(
      type ? { ...fields, type, id, ...(type.startsWith('approval') && { call: 'c' }) } : { run: 'r', ...line },
    );
  }
  return { events, repairs, of: (type) => events.filter((event) => event.type === type) };
}

describe('the lifecycle', () => {
  it.each([
    ['an end of the other kind', ['text.start a'], 'reasoning.end a'],
    ['a second start of a call', ['tool.input.start c'], 'tool.input.start c'],
    ['a cut of a call that is whole', ['tool.call c'], 'tool.input.cut c'],
    ['a second request for one approval', ['tool.call c', 'approval.request q'], 'approval.request q'],
    ['a decision that nobody asked for', ['tool.call c'], 'approval.decision q'],
    ['a second start of a tool', ['tool.call c', 'tool.start c'], 'tool.start c'],
    [
      'a signature of the other kind',
      ['text.start a'],
      { type: 'signature', of: 'reasoning', id: 'a', signature: 's' },
    ],
    [
      'a signature after its response',
      ['text.start a', 'text.end a', 'response.end'],
      { type: 'signature', of: 'text', id: 'a' },
    ],
    ['an event after its run', ['run.end'], 'text.delta a'],
  ])('drops and reports %s', (_, before, stray) => {
    const [without, including] = [through(before), through([...before, stray])];
    expect([without.repairs, including.repairs, including.events]).toEqual([[], ['stray-event'], without.events]);
  });

  it('drops empty deltas', () => {
    const empty = (type, id) => ({ type, id, text: '' });
    const { of } = through([
      'text.start a',
      empty('text.delta', 'a'),
      'tool.input.start c',
      empty('tool.input.delta', 'c'),
    ]);
    expect([of('text.delta'), of('tool.input.delta')]).toEqual([[], []]);
  });

  it('ends a part whose id is started again, or gets a delta of the other kind', () => {
    for (const next of ['text.start a', 'reasoning.delta a'])
      expect(through(['text.start a', next]).of('text.end')).toHaveLength(1);
  });

  it('cuts what is open at a failure, and ends it with a repair at a success', () => {
    const open = ['text.start a', 'tool.input.start c'];
    const [failed, completed] = [
      through([...open, { type: 'run.end', outcome: 'error' }]),
      through([...open, 'run.end']),
    ];
    expect([failed.of('text.end')[0].cut, failed.of('tool.call'), failed.repairs]).toEqual([true, [], []]);
    expect(failed.of('run.end')[0]).not.toHaveProperty('pending');
    expect([completed.of('text.end')[0].cut, completed.repairs]).toEqual([undefined, ['missing-end', 'missing-end']]);
    expect(completed.of('run.end')[0].pending).toEqual({ calls: ['c'], approvals: [] });
  });

  it('ends a run as truncated when its id is started again', () => {
    expect(through(['run.start']).of('run.end')).toMatchObject([{ outcome: 'truncated' }]);
  });

  it("lets a result settle its own call's approval, and no other", () => {
    const other = { type: 'approval.request', id: 'p', call: 'd' };
    const { of } = through(['tool.call c', 'tool.call d', 'approval.request q', other, 'tool.result c']);
    expect(of('approval.decision')).toMatchObject([{ id: 'q', verdict: 'allow', implied: true }]);
  });

  it("hands a pending call on to the same agent's next run only", () => {
    const results = (agent) =>
      through(['tool.call c', 'run.end', { type: 'run.start', agent }, 'tool.result c']).of('tool.result');
    expect([results(undefined).length, results('other').length]).toEqual([1, 0]);
  });

  it('moves what is pending into a run that resumes it', () => {
    const { of } = through([
      'tool.call c',
      'approval.request q',
      'run.end',
      { type: 'run.start', resumes: 'r' },
      'run.end',
    ]);
    expect(of('run.end')[1].pending).toEqual({ calls: ['c'], approvals: ['q'] });
  });

  it('counts only what is open, or held, now', () => {
    const step = (id) => [
      `tool.input.start cut${id}`,
      `tool.input.cut cut${id}`,
      `tool.call ${id}`,
      `tool.result ${id}`,
      'step.end',
    ];
    const options = { limits: { open: 1, held: 1 }, strictOrder: true };
    expect(through(['a', 'b', 'c'].flatMap(step), options).of('tool.result')).toHaveLength(3);
    expect(() => through([{ type: 'run.start', run: 'second' }], options)).toThrow(LimitError);
    expect(() => through(['tool.call c', 'tool.start c', 'tool.result c'], options)).toThrow(/held/);
  });
});
