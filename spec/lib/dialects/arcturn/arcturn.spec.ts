import { describe, expect, it } from 'vitest';
import { agentEvent, inputTransformationNotices, streamEvent } from '../../../../lib/dialects/arcturn/index.js';
import { arcturn, inbrowserSession, makaio, pi } from '../../../../lib/dialects/index.js';
import { expectFaithful } from '../../../support/conformance.js';
import { decoded, ofType, summaryOf, translated, violations, writable } from '../../../support/run.js';
import {
  answer,
  calling,
  delegation,
  delta,
  message,
  run,
  runEnd,
  runStart,
  stream,
  text,
  tokens,
  toolCall,
  toolEnd,
  toolStart,
  turn,
} from './wire.js';

const read = (events) => decoded(arcturn, events);
const summary = (events) => summaryOf(arcturn, events);
const again = (events) => translated(arcturn, arcturn, events);
const request = { id: 'p1', toolName: 'look', toolCallId: 'c1', subject: 'sea', description: 'Look at the sea' };

describe('every event', () => {
  const spent = tokens(10, 4, { cacheReadTokens: 5, cacheWriteTokens: 2, costUsd: 0.5 });
  const failed = message([], { stopReason: 'error', errorMessage: 'Busy' });
  const content = [
    { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' },
    text('Looking.'),
    toolCall('c1', { task: 'Look' }),
  ];
  const working = turn(message(content, { stopReason: 'toolCalls', usage: spent }), {
    tools: [
      { type: 'permissionRequest', request },
      {
        type: 'permissionDecision',
        decision: {
          requestId: 'p1',
          behavior: 'allow',
          persistRule: { tool: 'look', action: 'allow', scope: 'session' },
        },
      },
      toolStart('c1', { task: 'Look' }),
      { type: 'toolUpdate', toolCallId: 'c1', update: { text: 'half', details: { done: 0.5 } } },
      ...delegation('scout', run(answer('Calm.')), 'Calm.'),
      { type: 'todoUpdate', todos: [{ id: 't1', text: 'Look', status: 'inProgress' }] },
      { type: 'planUpdate', plan: 'Look first.' },
      { type: 'backgroundTaskStart', taskId: 'b1', command: 'tide' },
      { type: 'backgroundTaskOutput', taskId: 'b1', chunk: 'rising' },
      { type: 'backgroundTaskEnd', taskId: 'b1', exitCode: null },
      toolEnd('c1', { details: { ms: 5 }, structuredContent: { waves: 0 } }),
    ],
  });
  const events = [
    runStart(),
    ...working.flatMap((event) => (event.event?.type === 'end' ? [stream('usage', { usage: spent }), event] : event)),
    { type: 'compactionStart' },
    { type: 'compactionEnd', summary: 'So far', tokensBefore: 9, tokensAfter: 3 },
    { type: 'contextEdit', elidedCount: 1, charsSaved: 80 },
    { type: 'notice', level: 'warn', text: 'Nearly out of turns.' },
    { type: 'progressWarning', turnIndex: 0, text: 'No progress.' },
    { type: 'silentTurn', turnIndex: 0, nudged: true, model: 'tern-1' },
    ...turn(failed, { turnIndex: 1 }).with(
      2,
      stream('error', { error: { kind: 'overloaded', message: 'Busy', status: 529 }, message: failed }),
    ),
    runEnd('error', 'Busy'),
  ];

  it('is in this stream: 25, and 12 stream events', () => {
    const tags = (union) => new Set(union.def.options.map(({ shape }) => shape.type.def.values[0]));
    expect(new Set(events.map(({ type }) => type))).toEqual(tags(agentEvent));
    expect(new Set(ofType(events, 'messageStream').map(({ event }) => event.type))).toEqual(tags(streamEvent));
    expect([tags(agentEvent).size, tags(streamEvent).size]).toEqual([25, 12]);
    expect(violations(arcturn, events)).toEqual([]);
  });

  it('is read with no repair, and the text, calls and tokens once', () => {
    expect(read(events).diagnostics).toEqual([]);
    expect(read(events).at(-1)).toMatchObject({ outcome: 'error', error: { message: 'Busy', code: 'overloaded' } });
    expect(summary(events)).toEqual({
      text: 'Looking.',
      reasoning: 'Hm.',
      tools: [{ id: 'c1', name: 'look', args: { task: 'Look' }, isError: false }],
      outcome: 'error',
      usage: { input: 17, output: 4 },
    });
  });

  it('comes back as it was', () => {
    expect(again(events)).toEqual(events);
    expect(again(events).diagnostics).toEqual([]);
  });

  it.each(writable)('translates into $id', (target) => void expectFaithful(read(events), target));
});

describe('endings', () => {
  it('reads a refusal as a completed run, whose calls are stripped and never start', () => {
    const refused = { stopReason: 'refusal', stopDetails: { category: 'cyber', explanation: 'No.' } };
    const events = run(
      turn(message([text('I cannot.'), toolCall('c1')], refused), { kept: message([text('I cannot.')], refused) }),
    );
    expect(ofType(read(events), 'response.end')).toMatchObject([{ stop: 'refusal' }]);
    expect(summary(events)).toMatchObject({ text: 'I cannot.', outcome: 'completed' });
    expect(again(events)).toEqual(events);
  });

  it('does not take the end of a message or a turn for the end of the run', () => {
    expect(summary(run(answer('Hi')).slice(0, -1)).outcome).toBe('truncated');
  });

  it('keeps the first of two endings, unless the second is the failure', () => {
    expect(ofType(read([runStart(), runEnd('error', 'Quota'), runEnd()]), 'run.end')).toMatchObject([
      { outcome: 'error' },
    ]);
    expect(summary([runStart(), runEnd(), runEnd('error', 'Quota')]).outcome).toBe('error');
  });

  it('settles the open part and approval when a run is aborted', () => {
    const asked = [
      runStart(),
      ...calling([toolCall('c1')], [{ type: 'permissionRequest', request }]).slice(0, -1),
      runEnd('aborted'),
    ];
    expect(read(asked).slice(-3)).toMatchObject([
      { type: 'approval.decision', id: 'p1', verdict: 'cancelled' },
      { type: 'step.end' },
      { outcome: 'aborted', pending: { calls: ['c1'], approvals: [] } },
    ]);
  });

  it('never offers a call whose arguments were cut off', () => {
    const cut = [
      runStart(),
      stream('toolCallStart', { blockIndex: 0, id: 'c1', name: 'look' }),
      stream('toolCallDelta', { blockIndex: 0, argumentsDelta: '{"at":"/tm' }),
    ];
    expect(ofType(read(cut), 'tool.call')).toEqual([]);
    expect(ofType(translated(arcturn, inbrowserSession, cut), 'tool_started')).toEqual([]);
    expect(summary(cut)).toMatchObject({ outcome: 'truncated', usage: null });
  });

  it.each([
    ['maxTokens', 'length'],
    ['toolCalls', 'tool-use'],
    ['pauseTurn', 'pause'],
  ])('keeps the stop %s beside a call', (stopReason, stop) => {
    expect(ofType(read(run(turn(message([toolCall('c1')], { stopReason })))), 'response.end')).toMatchObject([
      { stop },
    ]);
  });

  it('keeps a stop reason that it does not know as the raw one', () => {
    expect(ofType(read(run(turn(message([], { stopReason: 'tideOut' })))), 'response.end')).toMatchObject([
      { rawStop: 'tideOut' },
    ]);
  });
});

describe('text', () => {
  const said = (content, deltas) => summary(run(turn(message(content), { deltas }))).text;

  it('takes from the final message only what was not streamed', () => {
    expect(said([text('Hello')], [delta(0, 'Hello')])).toBe('Hello');
    expect(said([text('Hello')], [delta(0, 'He')])).toBe('Hello');
    expect(said([text('Hello')], [])).toBe('Hello');
  });

  it('keeps two messages, or two blocks, that say the same', () => {
    expect(summary(run(answer('OK'), answer('OK', 1))).text).toBe('OKOK');
    expect(said([text('OK'), text('OK')], [delta(0, 'OK')])).toBe('OKOK');
  });

  it('does not repeat blocks that the final message lists in another order', () => {
    expect(said([text('A'), text('B')], [delta(1, 'B'), delta(0, 'A')])).toBe('BA');
  });

  it('lets streamed text stand when the final message contradicts it, and says so', () => {
    const events = run(turn(message([text('No')]), { deltas: [delta(0, 'Yes')] }));
    expect(summary(events).text).toBe('Yes');
    expect(read(events).codes).toContain('copy-differs');
  });

  it('drops empty deltas and keeps blank ones', () => {
    const deltas = ['', 'a', ' ', 'b'].map((piece) => delta(0, piece));
    expect(ofType(read(run(turn(message([text('a b')]), { deltas }))), 'text.delta').map(({ text }) => text)).toEqual([
      'a',
      ' ',
      'b',
    ]);
  });

  it('supplies a missing start and end, and reports each', () => {
    expect(read(run(turn(message([text('Hi')]), { deltas: [delta(0, 'Hi')] }))).codes).toEqual([
      'missing-start',
      'missing-end',
    ]);
  });

  it('carries signatures that come only in the final message, on a block with no text too', () => {
    const signed = [
      { type: 'thinking', thinking: '', signature: '+/==' },
      toolCall('c1', {}, { signature: 'Y2FsbA==' }),
    ];
    const [, reply] = ofType(translated(arcturn, pi, run(turn(message(signed), { deltas: [] }))), 'message_end');
    expect(reply.message.content).toMatchObject([{ thinkingSignature: '+/==' }, { thoughtSignature: 'Y2FsbA==' }]);
  });
});

describe('tools', () => {
  const start = (blockIndex, id) => stream('toolCallStart', { blockIndex, id, name: 'look' });
  const args = (blockIndex, argumentsDelta) => stream('toolCallDelta', { blockIndex, argumentsDelta });
  const end = (blockIndex) => stream('blockEnd', { blockIndex });
  const callsOf = (...deltas) => ofType(read([runStart(), ...deltas]), 'tool.call');

  it('keeps interleaved arguments apart', () => {
    const calls = callsOf(
      start(0, 'a'),
      start(1, 'b'),
      args(0, '{"a"'),
      args(1, '{"b"'),
      args(0, ':1}'),
      args(1, ':2}'),
      end(1),
      end(0),
    );
    expect(calls).toMatchObject([
      { id: 'b', args: { b: 2 } },
      { id: 'a', args: { a: 1 } },
    ]);
  });

  it('reads no arguments as an empty object, and fails only the call whose arguments are not JSON', () => {
    const calls = callsOf(start(0, 'a'), args(0, '{"re":"\\d"}'), end(0), start(1, 'b'), end(1));
    expect(calls.map(({ args, malformed }) => [args, malformed])).toEqual([
      [{}, '{"re":"\\d"}'],
      [{}, undefined],
    ]);
  });

  it("gives a reused id a second name, and writes the source's own on the way back", () => {
    const twice = [0, 1].map((turnIndex) =>
      turn(message([toolCall('c')], { stopReason: 'toolCalls' }), {
        turnIndex,
        tools: [toolStart('c'), toolEnd('c', { isError: turnIndex === 1 })],
      }),
    );
    expect(summary(run(...twice)).tools).toMatchObject([
      { id: 'c', isError: false },
      { id: 'c_2', isError: true },
    ]);
    expect(again(run(...twice))).toEqual(run(...twice));
  });

  it('makes the call from a permission request that comes first, and leaves it pending', () => {
    expect(read([runStart(), { type: 'permissionRequest', request }, runEnd()]).at(-1).pending).toEqual({
      calls: ['c1'],
      approvals: ['p1'],
    });
  });

  it('counts running totals, the message and the turn as one usage, with the cache in the input', () => {
    const spent = (output) => tokens(10, output, { cacheReadTokens: 5 });
    const deltas = [1, 7].map((output) => stream('usage', { usage: spent(output) }));
    expect(summary(run(turn(message([], { usage: spent(7) }), { deltas }))).usage).toEqual({ input: 15, output: 7 });
  });
});

describe('what only arcturn has', () => {
  const inputTransformations = [
    { type: 'drop', path: 'messages.1', reason: 'prefix_binding_mismatch' },
    { type: 'drop', path: 'messages.3', reason: 'model_binding_mismatch' },
  ];
  const blocks = [
    { type: 'compaction', summary: 'private-summary', encryptedContent: null },
    { type: 'serverTool', provider: 'acme', block: { type: 'search', query: 'private-query' } },
    text('Found.'),
  ];
  const system = { role: 'system', content: [text('Wrap up.')], timestamp: 1, clearAt: 'nextUserMessage' };
  const events = [runStart(system), ...turn(message(blocks, { inputTransformations })), runEnd()];

  it('keeps a SystemMessage, compaction and server-tool blocks and input transformations verbatim', () => {
    expect(again(events)).toEqual(events);
    expect(ofType(read(events), 'input')).toMatchObject([{ role: 'system', content: [text('Wrap up.')] }]);
  });

  it.each(writable.filter((target) => target !== arcturn))('does not leak those blocks into $id', (target) => {
    const output = translated(arcturn, target, events);
    expect(JSON.stringify(output)).not.toContain('private');
    expect(output.codes).toContain('extra');
  });

  it('gives a warning for a prefix mismatch, and information for a model mismatch', () => {
    expect(inputTransformationNotices(inputTransformations)).toMatchObject([
      { type: 'notice', level: 'warn', text: expect.stringContaining('messages.1') },
      { type: 'notice', level: 'info', text: expect.stringContaining('messages.3') },
    ]);
  });
});

describe('sub-agents', () => {
  const tools = (below, result) => [toolStart('c1'), ...delegation('scout', below, result), toolEnd('c1')];
  const nested = (depth) =>
    depth === 0
      ? run(answer('x'))
      : run(calling([text('A'), toolCall('c1')], tools(nested(depth - 1), depth === 1 ? 'x' : 'B')), answer('B', 1));

  it('are flat runs with parents, and are nested again on the way out, 64 deep', () => {
    const starts = ofType(read(nested(64)), 'run.start');
    expect(starts.slice(1).map(({ parent }) => parent)).toEqual(
      starts.slice(0, -1).map(({ run }) => ({ run, call: 'c1' })),
    );
    expect(again(nested(64))).toEqual(nested(64));
  });

  it('add neither text nor their ending to their parent', () => {
    const failing = [runStart(), ...answer('x'), runEnd('error', 'Lost')];
    const events = run(calling([text('A'), toolCall('c1')], delegation('scout', failing, 'x', true)), answer('B', 1));
    expect(summary(events)).toMatchObject({ text: 'AB', outcome: 'completed' });
    expect(ofType(read(events), 'run.end').map(({ outcome }) => outcome)).toEqual(['error', 'completed']);
  });

  it('are left out of a flat target, or written as runs of their own on request', () => {
    const textIn = (output) => ofType(output, 'agent.message').map(({ payload }) => [payload.agentId, payload.content]);
    const dropped = translated(arcturn, makaio, nested(1));
    expect(textIn(dropped)).toEqual([
      ['agent', 'A'],
      ['agent', 'B'],
    ]);
    expect(dropped.codes).toContain('subagents');
    expect(textIn(translated(arcturn, makaio, nested(1), { subagents: 'separate' }))).toEqual([
      ['agent', 'A'],
      ['scout', 'x'],
      ['agent', 'B'],
    ]);
  });
});

it.each([
  ['a run ends with one runEnd', run(answer('Hi')).slice(0, -1)],
  ['runStart comes first, and nothing of a run follows its runEnd', [...run(), ...answer('Hi')]],
  ['this event belongs to an open text block', run(turn(message([]), { deltas: [delta(0, 'Hi')] }))],
  ['a tool event names a call that was requested and has no result yet', run(calling([], [toolEnd('c9')]))],
  ['only a run that ends in error has an errorMessage', [runStart(), runEnd('aborted', 'Stopped')]],
  ['a run ends with one runEnd', run(delegation('scout', [runStart()], ''))],
])('checks that %s', (rule, events) => {
  expect(violations(arcturn, events)[0]).toMatchObject({ kind: 'order', rule });
});
