import { fauxAssistantMessage, fauxText, fauxThinking, fauxToolCall } from '@earendil-works/pi-ai';
import { Subject } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { arcturn, inbrowserSession, pi, piFive, piJson } from '../../../../lib/dialects/index.js';
import { fiveEventTypes } from '../../../../lib/dialects/pi/schema.js';
import { decode, encode } from '../../../../operators/index.js';
import { expectFaithful } from '../../../support/conformance.js';
import { realPiAgent } from '../../../support/realPi.js';
import {
  decoded,
  ofType,
  settle,
  summaryOf,
  summaryOfRuns,
  translated,
  viaJson,
  violations,
  writable,
} from '../../../support/run.js';
import {
  assistant,
  attempt,
  calling,
  deltas,
  executed,
  said,
  text,
  tokens,
  toolCall,
  toolResult,
  update,
  user,
} from './wire.js';

const read = (events) => decoded(pi, events);
const summary = (events) => summaryOf(pi, events);
const prompt = said(user());
const answer = (words) => said(assistant([text(words)]), deltas(0, words), update('text_end', 0, { content: words }));
const toolTurn = [...prompt, ...said(calling(toolCall('c1'))), ...executed(toolResult('c1'))];

describe('the five events', () => {
  const typical = [...toolTurn, ...answer('Calm.')];

  it("reads the page's typical sequence as one completed run of two steps", () => {
    expect(violations(piFive, typical)).toEqual([]);
    expect(ofType(read(typical), 'step.start')).toHaveLength(2);
    expect(ofType(read(typical), 'run.end')).toMatchObject([{ outcome: 'completed' }]);
  });

  it('writes that sequence, and no marker, from the full shape', () => {
    const types = translated(pi, piFive, attempt([toolTurn, answer('Calm.')])).map(({ type }) => type);
    expect(new Set(types)).toEqual(new Set(fiveEventTypes));
    expect(types.filter((type) => type !== 'message_update')).toEqual(
      typical.map(({ type }) => type).filter((type) => type !== 'message_update'),
    );
  });

  it('takes a stream that stops after its tools as truncated', () => {
    expect(summary(toolTurn).outcome).toBe('truncated');
  });

  it('starts a run with each user message', () => {
    expect(ofType(read([...prompt, ...answer('OK'), ...prompt, ...answer('OK')]), 'run.start')).toHaveLength(2);
  });

  it('reads calls that a cancellation skipped as cancelled, and writes them with no execution', () => {
    const events = [
      ...prompt,
      ...said(calling(toolCall('c1'), toolCall('c2'))),
      ...executed(toolResult('c1')),
      ...said(toolResult('c2', 'Run cancelled', true)),
    ];
    expect(ofType(read(events), 'tool.result').map(({ status }) => status)).toEqual(['succeeded', 'cancelled']);
    expect(summary(events).outcome).toBe('aborted');
    expect(ofType(translated(piFive, piFive, events), 'tool_execution_start')).toMatchObject([{ toolCallId: 'c1' }]);
  });

  it.each([
    ['error', 'error'],
    ['aborted', 'aborted'],
    ['length', 'completed'],
  ])('inspects the stop reason %s', (stopReason, outcome) => {
    expect(summary([...prompt, ...said(assistant([text('So')], { stopReason }))])).toMatchObject({
      text: 'So',
      outcome,
    });
  });
});

describe('text', () => {
  it('comes once, though the end of its block, message, turn and run each repeat it', () => {
    expect(summary(attempt([[...prompt, ...answer('Hi')]])).text).toBe('Hi');
  });

  it('comes from a final-only reply, and from one that only agent_end holds', () => {
    expect(summary(said(assistant([text('42')]))).text).toBe('42');
    expect(
      summary([{ type: 'agent_start' }, { type: 'agent_end', messages: [user(), assistant([text('42')])] }]).text,
    ).toBe('42');
  });

  it('is read from deltas, and not from a mutable partial that runs ahead of them', () => {
    const source = new Subject();
    const { values } = settle(source.pipe(decode(pi), encode(pi)));
    const partial = assistant([text('abc')]);
    const copies = [];
    source.next({ type: 'message_start', message: partial });
    for (const event of deltas(0, 'a', 'b', 'c')) {
      source.next({ ...event, message: partial, assistantMessageEvent: { ...event.assistantMessageEvent, partial } });
      copies.push(viaJson(values.at(-1)));
    }
    partial.content[0].text = 'changed';
    const updates = ofType(values, 'message_update');
    expect(updates.map(({ message }) => message.content[0].text)).toEqual(['', 'a', 'ab', 'abc']);
    expect(updates).toEqual(copies);
  });

  it('gives each segment between calls its own part, in order', () => {
    const content = [text('A'), toolCall('c1'), text('B'), toolCall('c2'), text('C')];
    const kinds = translated(pi, inbrowserSession, said(calling(...content))).flatMap(
      ({ chunk, callId }) => chunk ?? callId ?? [],
    );
    expect(kinds).toEqual(['A', 'c1', 'B', 'c2', 'C']);
    expect(new Set(ofType(read(said(calling(...content))), 'text.start').map(({ id }) => id)).size).toBe(3);
  });

  it('keeps signed and redacted blocks apart, byte for byte, in every shape', () => {
    const content = [
      { type: 'thinking', thinking: 'x', thinkingSignature: 'one+/=' },
      { type: 'thinking', thinking: '', thinkingSignature: 'two', redacted: true },
      { ...text('Hi'), textSignature: 'three' },
      toolCall('c1', {}, { thoughtSignature: 'four' }),
    ];
    for (const shape of [pi, piFive, piJson]) {
      expect(ofType(translated(pi, shape, said(calling(...content))), 'message_end')[0].message.content).toEqual(
        content,
      );
    }
  });
});

describe('a retry', () => {
  const failed = assistant([text('The ans')], { stopReason: 'error', errorMessage: 'Busy', usage: tokens(10, 2) });
  const retry = { type: 'auto_retry_start', attempt: 1, maxAttempts: 3, delayMs: 0, errorMessage: 'Busy' };
  const first = [...attempt([[...prompt, ...said(failed, deltas(0, 'The ans'))]], { willRetry: true }), retry];
  const second = attempt([said(assistant([text('The answer is 4')], { usage: tokens(10, 5, 3) }))], {
    willRetry: false,
  });
  const events = [...first, ...second, { type: 'agent_settled' }];

  it('is one run, whose abandoned attempt is a step of its own and still counts its tokens', () => {
    expect(ofType(read(events), 'step.end').map(({ abandoned }) => abandoned)).toEqual([true, undefined]);
    expect(ofType(read(events), 'run.end')).toMatchObject([{ outcome: 'completed' }]);
    expect(summary(events).usage).toEqual({ input: 23, output: 7 });
  });

  it('stays a separate message in the target', () => {
    expect(ofType(translated(pi, arcturn, events), 'messageEnd').map(({ message }) => message.content)).toEqual([
      [text('The ans')],
      [text('The answer is 4')],
    ]);
  });

  it('is truncated if it never takes place, and completed if only agent_settled is missing', () => {
    expect(summary(first).outcome).toBe('truncated');
    expect(summary(events.slice(0, -1)).outcome).toBe('completed');
  });
});

describe('tools', () => {
  it('passes on only what a growing snapshot of progress adds', () => {
    const events = [...said(calling(toolCall('c1'))), ...executed(toolResult('c1'), 'a', 'ab', 'abc', 'new')];
    expect(ofType(read(events), 'tool.progress').map(({ text, replace }) => [text, replace])).toEqual([
      ['a', undefined],
      ['b', undefined],
      ['c', undefined],
      ['new', true],
    ]);
  });

  it('names a call whose id comes only with its end', () => {
    const updates = [
      update('toolcall_start', 0),
      update('toolcall_delta', 0, { delta: '{"a":1}' }),
      update('toolcall_end', 0, { toolCall: toolCall('c1', { a: 1 }) }),
    ];
    const events = read(said(calling(toolCall('c1', { a: 1 })), updates)).filter(({ type }) =>
      type.startsWith('tool.'),
    );
    expect(events.map(({ type, id }) => `${type} ${id}`)).toEqual([
      'tool.input.start c1',
      'tool.input.delta c1',
      'tool.call c1',
    ]);
  });

  it("does not run a preview parser's guess at arguments that the token limit cut off", () => {
    const updates = [
      update('toolcall_start', 0, { id: 'c1', toolName: 'look' }),
      update('toolcall_delta', 0, { delta: '{"at":"/tm' }),
    ];
    const events = read(said(assistant([toolCall('c1', { at: '/tm' })], { stopReason: 'length' }), updates));
    expect(ofType(events, 'tool.call')).toEqual([]);
    expect(ofType(events, 'tool.input.cut')).toHaveLength(1);
  });

  it('drops the start of a call that has already ended', () => {
    const updates = [
      update('toolcall_end', 0, { toolCall: toolCall('c1') }),
      update('toolcall_start', 0, { id: 'c1', toolName: 'look' }),
    ];
    expect(summary(said(calling(toolCall('c1')), updates)).tools).toHaveLength(1);
  });
});

describe('the JSON mode', () => {
  const header = { type: 'session', version: 3, id: 's-1', timestamp: '2027-01-01T00:00:00.000Z', cwd: '/home' };
  const events = [header, ...attempt([[...prompt, ...answer('Hi')]])];

  it('takes the session from the header', () => {
    expect(translated(piJson, arcturn, events)[0]).toMatchObject({ type: 'runStart', sessionId: 's-1' });
  });

  it('reports no loss of a session whose header goes through', () => {
    expect(translated(piJson, pi, events).codes).toEqual([]);
  });

  it('grows with the text, and not with its square', () => {
    const size = (count) =>
      JSON.stringify(translated(pi, piJson, [said(assistant([]))[0], ...deltas(0, ...Array(count).fill('word '))]))
        .length;
    expect(size(2000)).toBeLessThan(2 * size(1000));
  });
});

describe('the real Agent', () => {
  async function listen(agent, onEvent = () => {}) {
    const source = new Subject();
    const { values } = settle(source.pipe(decode(pi)));
    const raw = [];
    agent.subscribe((event) => {
      raw.push(viaJson(event));
      source.next(event);
      onEvent(event);
    });
    await agent.prompt('Hi');
    source.complete();
    expect(violations(pi, raw)).toEqual([]);
    for (const target of writable) expectFaithful(values, target);
    return summaryOfRuns(values);
  }
  const asks = fauxAssistantMessage(
    [fauxThinking('The table will say.'), fauxText('Looking now. '), fauxToolCall('look', { at: 'sea' }, { id: 'c1' })],
    { stopReason: 'toolUse' },
  );

  it('gives its text, reasoning and a failed tool, read live', async () => {
    const look = () => Promise.reject(new Error('Fog'));
    expect(
      await listen(realPiAgent([asks, fauxAssistantMessage('Too foggy to tell.')], [['look', look]])),
    ).toMatchObject({
      text: 'Looking now. Too foggy to tell.',
      reasoning: 'The table will say.',
      tools: [{ id: 'c1', args: { at: 'sea' }, isError: true }],
      outcome: 'completed',
    });
  });

  it('gives a failure', async () => {
    const failing = fauxAssistantMessage('So', { stopReason: 'error', errorMessage: 'Quota' });
    expect(await listen(realPiAgent([failing]))).toMatchObject({ text: 'So', outcome: 'error' });
  });

  it('gives a cancellation', async () => {
    const agent = realPiAgent([fauxAssistantMessage('word '.repeat(500))]);
    const stop = ({ assistantMessageEvent }) => assistantMessageEvent?.type === 'text_delta' && agent.abort();
    expect((await listen(agent, stop)).outcome).toBe('aborted');
  });
});

it.each([
  ['a run that began with agent_start ends with agent_end', attempt([answer('Hi')]).slice(0, -1)],
  ['message_update comes inside an assistant message', [...deltas(0), ...answer('Hi')]],
  ['this event belongs to an open text block', said(assistant([]), update('text_delta', 0, { delta: 'Hi' }))],
  ['a tool event or result names a call that was requested and has no result yet', executed(toolResult('c9'))],
  ['a run ends with an assistant message that fails or calls no tool', toolTurn],
])('checks that %s', (rule, events) => {
  expect(violations(pi, events)[0]).toMatchObject({ kind: 'order', rule });
});
