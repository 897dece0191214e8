import { describe, expect, it } from 'vitest';
import { arcturn, inbrowserModel, inbrowserSession, makaio } from '../../../../lib/dialects/index.js';
import { makaioEvent } from '../../../../lib/dialects/makaio/index.js';
import { expectFaithful } from '../../../support/conformance.js';
import { decoded, ofType, summaryOf, translated, violations, writable } from '../../../support/run.js';
import { about, ids } from './wire.js';

const read = (events) => decoded(makaio, events);
const summary = (events) => summaryOf(makaio, events);
const again = (events) => translated(makaio, makaio, events);
const outcomes = (events) => ofType(read(events), 'run.end').map(({ outcome }) => outcome);
const prompts = (events) =>
  ofType(translated(makaio, arcturn, events), 'runStart').map(({ prompt }) => prompt.content.map(({ text }) => text));
const [A, B, N] = ['A', 'B', 'N'].map((messageId) => about(messageId));
const idle = (subject, fields?) => ({ subject: `agent.${subject}`, payload: { ...ids, ...fields } });
const answered = (request, response) => [request, { ...request, response }];
const step = (stepType, blockIndex) => A.on('step.started', { stepType, blockIndex });
const finished = (stepType, blockIndex, content) => A.on('step.finished', { stepType, blockIndex, content });

describe('every subject', () => {
  const args = { at: 'sea' };
  const events = [
    ...answered(
      { subject: 'agent.getCapabilities', payload: { agentId: 'a1' } },
      { capabilities: ['tools'], nativeTools: [] },
    ),
    ...answered(
      idle('credential.change', {
        providerConfigId: 'p',
        definitionId: 'd',
        changeSequence: 1,
        credentialRefs: { key: 'private-ref' },
      }),
      { success: true },
    ),
    ...answered(idle('cwd.change', { newCwd: '/private-cwd' }), { success: true }),
    idle('cwd.changed', { previousCwd: '/', newCwd: '/private-cwd' }),
    ...answered(
      { subject: 'agent.validateModelChange', payload: { agentId: 'a1', currentModel: 'tern-0', nextModel: 'tern-1' } },
      { proceed: true },
    ),
    ...answered(idle('model.change', { newModel: 'tern-1' }), { success: true, model: 'tern-1' }),
    idle('model.changed', { previousModel: 'tern-0', newModel: 'tern-1' }),
    ...answered(
      { subject: 'agent.sendMessage', payload: { agentId: 'a1', adapterId: 'ad1', message: 'Ask A' } },
      { messageId: 'A' },
    ),
    A.sent(),
    idle('started', { model: 'tern-1', cwd: '/private-cwd' }),
    ...A.opens(),
    A.on('reasoning_delta', { content: 'Hm.' }),
    A.on('reasoning', { content: 'Hm.' }),
    A.tool('tool.use', { args }),
    ...answered(A.tool('toolApprove', { args }), {
      action: 'allow',
      updatedInput: { at: 'sky' },
      updatedPermissions: [],
    }),
    A.tool('tool.started'),
    A.tool('tool.output', { output: 'half' }),
    A.tool('tool.completed', { result: { output: 'calm' }, success: true }),
    step('text', 0),
    A.delta('Calm.'),
    finished('text', 0, { type: 'text', content: 'Calm.' }),
    A.on('message', { content: 'Calm.' }),
    A.usage('openai', 10, 4, 3),
    A.on('contextWindow.updated', { currentTokens: 13, maxTokens: 100, percentage: 13, level: 'ok' }),
    ...A.closes('completed', { message: 'Calm.' }),
    idle('idle'),
    idle('session.closed', { reason: 'closed' }),
  ];

  it('is in this stream: 23 events, and 7 requests with their responses', () => {
    const subjects = (some) => new Set(some.map(({ subject }) => subject));
    expect(subjects(events).size).toBe(30);
    expect(subjects(events.filter(({ response }) => response)).size).toBe(7);
    for (const event of events) makaioEvent.parse(event);
    expect(violations(makaio, events)).toEqual([]);
  });

  it('is read with no repair, and text that comes five times is kept once', () => {
    expect(read(events).diagnostics).toEqual([]);
    expect(summary(events)).toEqual({
      text: 'Calm.',
      reasoning: 'Hm.',
      tools: [{ id: 'c1', name: 'look', args, isError: false }],
      outcome: 'completed',
      usage: { input: 10, output: 3 },
    });
    expect(ofType(read(events), 'approval.decision')).toMatchObject([{ verdict: 'allow', args: { at: 'sky' } }]);
  });

  it('comes back as it was', () => {
    expect(again(events)).toEqual(events);
  });

  it.each(writable.filter((target) => target !== makaio))(
    'translates into $id, with no credential or directory',
    (target) => {
      expect(JSON.stringify(expectFaithful(read(events), target))).not.toContain('private');
    },
  );

  it('is read the same from the wire envelope', () => {
    const frames = events.map(({ subject, payload, response }, position) => {
      if (response) return { type: 'response', correlationId: `r${position - 1}`, result: response };
      const type = events[position + 1]?.response ? 'request' : 'event';
      return {
        type,
        namespace: 'agent',
        subject: subject.slice('agent.'.length),
        payload,
        messageId: `m${position}`,
        correlationId: `r${position}`,
      };
    });
    expect(again([{ type: 'heartbeat', timestamp: 1 }, ...frames])).toEqual(events);
  });
});

describe('outcomes', () => {
  it.each([
    ['completed', 'completed'],
    ['error', 'error'],
    ['cancelled', 'aborted'],
    ['superseded', 'aborted'],
    ['merged', 'aborted'],
    ['rejected', 'aborted'],
  ])('reads %s, reported three times, as one run that is %s, and writes it back', (stated, outcome) => {
    const events = A.turn([A.delta('So')], stated, stated === 'error' ? { error: 'Quota' } : {});
    expect(outcomes(events)).toEqual([outcome]);
    expect(again(events)).toEqual(events);
  });

  it('does not believe a success that follows an abort', () => {
    expect(outcomes(A.turn([A.delta('So'), idle('session.closed', { reason: 'aborted' })]))).toEqual(['aborted']);
  });

  it('takes a turn that goes idle, or a message that never gets its turn, as truncated', () => {
    expect(outcomes([A.sent(), ...A.opens(), A.on('message', { content: 'So' }), idle('idle')])).toEqual(['truncated']);
    expect(outcomes([...A.turn([]), B.sent()])).toEqual(['completed', 'truncated']);
  });

  it('keeps text that trails the ending, in a continuation', () => {
    expect(summary([...A.turn([A.delta('So')]), A.delta(' late')])).toMatchObject({
      text: 'So late',
      outcome: 'completed',
    });
  });

  it('writes the category of an error', () => {
    const [complete] = ofType(
      translated(inbrowserModel, makaio, [{ kind: 'error', message: 'Slow', code: 'rate_limit' }]),
      'agent.complete',
    );
    expect(complete.payload).toMatchObject({ outcome: 'error', error: 'Slow', errorCategory: 'rate_limit' });
  });
});

describe('the queue', () => {
  const running = [A.sent(), ...A.opens(), A.delta('a'), B.sent()];
  const answerN = [...N.opens(), N.delta('n'), ...N.closes()];
  const streams = {
    queued: [
      [...running, A.delta('a'), ...A.closes(), ...B.opens(), B.delta('b'), ...B.closes()],
      'aab',
      ['completed', 'completed'],
      [['Ask A'], ['Ask B']],
    ],
    superseded: [
      [
        ...running,
        N.sent('replace'),
        ...B.dropped('superseded', { supersededBy: 'N' }),
        A.delta('a'),
        ...A.closes(),
        ...answerN,
      ],
      'aan',
      ['completed', 'completed'],
      [['Ask A'], ['Ask N']],
    ],
    merged: [
      [
        ...running,
        N.sent('immediate'),
        ...A.closes('superseded'),
        ...B.dropped('merged', { mergedInto: 'N' }),
        ...answerN,
      ],
      'an',
      ['aborted', 'completed'],
      [['Ask A'], ['Ask B', 'Ask N']],
    ],
    rejected: [
      [...A.turn([A.delta('a')]), N.sent('immediate'), ...N.dropped('rejected')],
      'a',
      ['completed'],
      [['Ask A']],
    ],
  };

  it.each(Object.keys(streams))('ends a run only for its own message, when another is %s', (name) => {
    const [events, text, endings, asked] = streams[name];
    expect([summary(events).text, outcomes(events), prompts(events)]).toEqual([text, endings, asked]);
    expect(again(events)).toEqual(events);
  });
});

describe('several agents', () => {
  const [one, two] = ['one', 'two']
    .map((agentId) => about('m', agentId))
    .map((agent, at) => agent.turn([agent.delta(`${at}a`), agent.delta(`${at}b`)]));
  const events = one.flatMap((event, position) => [event, two[position]]);

  it('stay interleaved on a bus, though their message ids are the same', () => {
    expect(again(events)).toEqual(events);
  });

  it('are written one after the other where runs cannot overlap', () => {
    const output = translated(makaio, inbrowserSession, events);
    expect(summaryOf(inbrowserSession, output).text).toBe('0a0b1a1b');
    expect(output.codes).toContain('runs-serialised');
  });
});

describe('text', () => {
  const said = (...body) => summary(A.turn(body)).text;

  it('is found wherever alone it was carried', () => {
    expect(said(A.on('message', { content: '42' }))).toBe('42');
    expect(said(step('text', 0), finished('text', 0, { type: 'text', content: '42' }))).toBe('42');
    expect(
      said(A.on('step.started', { stepType: 'text', blockIndex: 0, content: { type: 'text', content: '42' } })),
    ).toBe('42');
    expect(summary(A.turn([], 'completed', { message: '42' })).text).toBe('42');
    expect(said(A.delta('4'), A.on('message', { content: '42' }))).toBe('42');
  });

  it('is kept twice when two messages say the same', () => {
    const ok = [A.delta('OK'), A.on('message', { content: 'OK' })];
    expect(said(...ok, ...ok)).toBe('OKOK');
  });

  it('is not repeated by a step that opens after its deltas', () => {
    expect(
      said(
        A.delta('Hi'),
        step('text', 0),
        finished('text', 0, { type: 'text', content: 'Hi' }),
        A.on('message', { content: 'Hi' }),
      ),
    ).toBe('Hi');
  });

  it('is not split by an empty delta of another kind', () => {
    const events = read(A.turn([A.delta('a'), A.on('reasoning_delta', { content: '' }), A.delta(' '), A.delta('b')]));
    expect(events.filter(({ type }) => /^(text|reasoning)\.start/.test(type))).toHaveLength(1);
  });
});

describe('tools', () => {
  const ask = A.tool('toolApprove', { args: {} });
  const verdicts = (events) => ofType(read(events), 'approval.decision').map(({ verdict }) => verdict);

  it('reads a denial from its response, with the reason', () => {
    const events = A.turn([
      A.tool('tool.use', { args: {} }),
      ...answered(ask, { action: 'deny', message: 'Not today', shouldAbort: true }),
    ]);
    expect(ofType(read(events), 'approval.decision')).toMatchObject([{ verdict: 'deny', reason: 'Not today' }]);
    expect(again(events)).toEqual(events);
  });

  it('refuses a denial with no message', () => {
    expect(() => read([{ ...ask, response: { action: 'deny' } }])).toThrow('response.message');
  });

  it('works an unseen verdict out from what happens next, and never takes silence for a yes', () => {
    expect(verdicts(A.turn([ask, A.tool('tool.started')]))).toEqual(['allow']);
    expect(verdicts(A.turn([ask, A.delta('Then I will not.')]))).toEqual(['deny']);
    expect(verdicts(A.turn([ask], 'cancelled'))).toEqual(['cancelled']);
  });

  it('takes a request with no handler as a denial', () => {
    const request = {
      type: 'request',
      namespace: 'agent',
      subject: 'toolApprove',
      payload: ask.payload,
      correlationId: 'r',
    };
    expect(
      verdicts(A.turn([request, { type: 'response', correlationId: 'r', error: { message: 'No handler' } }])),
    ).toEqual(['deny']);
  });

  it('reads a failure from either of its two flags', () => {
    const output = finished('tool_use', 0, { type: 'tool_output', toolCallId: 'c1', output: 'Fog', isError: true });
    for (const ending of [
      [A.tool('tool.completed', { result: 'Fog', success: false })],
      [output, A.tool('tool.completed', { result: 'Fog' })],
    ]) {
      expect(summary(A.turn([A.tool('tool.use'), ...ending])).tools).toMatchObject([{ isError: true }]);
    }
  });
});

it('adds usage up, with the cache counted once for either provider', () => {
  expect(summary(A.turn([A.usage('openai', 10, 4, 3), A.usage('anthropic', 10, 4, 3)])).usage).toEqual({
    input: 24,
    output: 6,
  });
});

it.each([
  ['has no ending', A.turn([A.delta('So')]).slice(0, -3)],
  ['answers a call that was never made', A.turn([A.tool('tool.completed', { result: '' })])],
  ['finishes a step that never started', A.turn([finished('text', 0, { type: 'text', content: '' })])],
])('checks a turn that %s', (_, events) => {
  expect(violations(makaio, events)[0]).toMatchObject({ kind: 'order' });
});
