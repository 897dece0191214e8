import { describe, expect, it } from 'vitest';
import { arcturn, inbrowserModel, inbrowserSession, inbrowserStrategy } from '../../../../lib/dialects/index.js';
import { expectFaithful } from '../../../support/conformance.js';
import { decoded, ofType, summaryOf, translated, violations, writable } from '../../../support/run.js';

const usage = { promptTokens: 10, outputTokens: 4, cachedTokens: 3, reasoningTokens: 1, costUsd: 0.5 };
const details = { requestedModel: 'tern-1', servedModel: 'tern-1-a' };
const metrics = { tokensIn: 10, tokensOut: 4, tokensCached: 3, tokensReasoning: 1, costUsd: 0.5, costEstimated: false };
const call = { name: 'look', args: { at: 'sea' }, signature: 'c2ln' };
const result = {
  ok: true,
  summary: 'calm',
  data: [0],
  workspacePatch: { code: 'x' },
  runtimePatch: { sandboxVersion: 2 },
};
const critique = { name: 'reflexion_critique', data: { verdict: 'ok', text: 'Fine.' } };
const failure = { kind: 'error', message: 'Quota' };
const text = (chunk) => ({ kind: 'text', chunk });
const complete = { kind: 'turn_complete', usage, details };
const inTurn = (...events) => [{ kind: 'turn_started' }, ...events].map((event) => ({ ...event, turnId: 't1' }));

const stitch = { projectId: null, latestScreenUrl: null, brief: null };
const runtime = { terminal: [], runSummary: null, deploy: null, parseError: null, uiErrors: [], sandboxVersion: 2 };

describe.each(
  [
    [
      inbrowserModel,
      5,
      [
        { kind: 'thinking', text: 'Hm.' },
        { kind: 'text', text: 'So' },
        { kind: 'tool_call', id: 'c1', ...call },
        { kind: 'usage', usage },
        failure,
      ],
    ],
    [
      inbrowserStrategy,
      7,
      [
        { kind: 'thinking', chunk: 'Hm.' },
        text('So'),
        { kind: 'tool_call', id: 'c1', ...call },
        { kind: 'tool_result', id: 'c1', result },
        complete,
        { kind: 'custom', ...critique },
        failure,
      ],
    ],
    [
      inbrowserSession,
      11,
      [
        ...inTurn(
          { kind: 'thinking', chunk: 'Hm.' },
          text('So'),
          { kind: 'tool_started', callId: 'c1', ...call },
          { kind: 'tool_finished', callId: 'c1', result },
        ),
        { kind: 'workspace_changed', workspace: { presetId: 'p', rules: '', code: 'x', appSource: '', stitch } },
        { kind: 'runtime_changed', runtime },
        { kind: 'turn_completed', turnId: 't1', metrics, details },
        { kind: 'strategy_event', ...critique },
        { kind: 'completed' },
        ...inTurn(failure),
      ],
    ],
  ].map(([dialect, kinds, events]) => ({ id: dialect.id, dialect, kinds, events })),
)('every kind of $id', ({ dialect, kinds, events }) => {
  it('is in this stream', () => {
    expect([new Set(events.map(({ kind }) => kind)).size, dialect.schema.def.options.length]).toEqual([kinds, kinds]);
    expect(violations(dialect, events)).toEqual([]);
  });

  it('is read with no repair', () => {
    expect(decoded(dialect, events).diagnostics).toEqual([]);
    expect(summaryOf(dialect, events)).toMatchObject({
      text: 'So',
      reasoning: 'Hm.',
      tools: [{ id: 'c1', args: call.args }],
      outcome: 'error',
      usage: { input: 10, output: 4 },
    });
  });

  it('comes back as it was', () => {
    expect(translated(dialect, dialect, events)).toEqual(events);
  });

  it.each(writable)('translates into $id', (target) => void expectFaithful(decoded(dialect, events), target));
});

describe('endings', () => {
  const outcome = (dialect, events) => summaryOf(dialect, events).outcome;

  it('needs usage or an error to end a model call, and writes exactly one', () => {
    expect(outcome(inbrowserModel, [{ kind: 'text', text: 'So' }])).toBe('truncated');
    const twoSteps = [{ kind: 'tool_call', id: 'c1', ...call }, complete, text('So'), complete];
    expect(ofType(translated(inbrowserStrategy, inbrowserModel, twoSteps), 'usage')).toMatchObject([
      { usage: { promptTokens: 20 } },
    ]);
    expect(translated(inbrowserStrategy, inbrowserModel, [complete, failure])).toEqual([failure]);
  });

  it('completes a strategy only after a step that leaves nothing to do', () => {
    expect(outcome(inbrowserStrategy, [text('So'), complete])).toBe('completed');
    expect(outcome(inbrowserStrategy, [{ kind: 'tool_call', id: 'c1', ...call }, complete])).toBe('truncated');
    expect(
      outcome(inbrowserStrategy, [
        text('So'),
        { kind: 'custom', name: critique.name, data: { verdict: 'retry' } },
        complete,
      ]),
    ).toBe('truncated');
  });

  it('does not take turn_completed for the end of a session, nor completed for a way out of an error', () => {
    expect(outcome(inbrowserSession, inTurn({ kind: 'turn_completed', metrics, details }))).toBe('truncated');
    expect(outcome(inbrowserSession, [...inTurn(failure), { kind: 'completed' }])).toBe('error');
  });

  it('tells a cancellation from a failure, even one whose message is "aborted"', () => {
    const trip = (runEnd) =>
      outcome(inbrowserSession, translated(arcturn, inbrowserSession, [{ type: 'runEnd', ...runEnd }]));
    expect(trip({ reason: 'aborted' })).toBe('aborted');
    expect(trip({ reason: 'error', errorMessage: 'aborted' })).toBe('error');
  });
});

it('starts a part for each stretch of one kind, and none for an empty chunk', () => {
  const events = [
    text('a'),
    { kind: 'thinking', chunk: '' },
    text(' '),
    { kind: 'tool_call', id: 'c1', ...call },
    text('b'),
  ];
  const parts = decoded(inbrowserStrategy, events).filter(({ type }) => /^(text|reasoning)\.start/.test(type));
  expect(parts.map(({ type, id }) => `${type} ${id}`)).toEqual([
    'text.start inbrowser-strategy-1.1',
    'text.start inbrowser-strategy-1.2',
  ]);
});

it('gives each result to its own call when ids are missing or start again', () => {
  const step = (id, ok) => [
    { kind: 'tool_call', id, ...call },
    { kind: 'tool_result', id, result: { ok, summary: '' } },
    complete,
  ];
  const { tools } = summaryOf(inbrowserStrategy, [...step('c', true), ...step('c', false), ...step('', true)]);
  expect(tools.map(({ id, isError }) => [id, isError])).toEqual([
    ['c', false],
    ['c_2', true],
    ['call_1', false],
  ]);
});

it('reads raw arguments as malformed, and none as an empty object', () => {
  const calls = [{ args: { _raw: '{"re":' } }, {}].map((more, id) => ({
    kind: 'tool_call',
    id: `c${id}`,
    name: 'look',
    ...more,
  }));
  expect(ofType(decoded(inbrowserModel, calls), 'tool.call')).toMatchObject([{ malformed: '{"re":' }, { args: {} }]);
});

it('reads required usage that is all zeros as unknown', () => {
  expect(summaryOf(inbrowserModel, [{ kind: 'usage', usage: { promptTokens: 0, outputTokens: 0 } }]).usage).toBeNull();
});

it.each([
  ['a model call ends with usage or error', inbrowserModel, [{ kind: 'text', text: 'So' }]],
  [
    'a result answers a call that was requested and has no result yet',
    inbrowserStrategy,
    [{ kind: 'tool_result', id: 'c9', result }],
  ],
  ['turn_started comes first, and nothing follows completed or error', inbrowserSession, inTurn(failure, text('So'))],
  [
    'a state change follows the tool_finished that caused it',
    inbrowserSession,
    [...inTurn(), { kind: 'runtime_changed', runtime }],
  ],
  [
    'every event of a run has the turnId of its turn_started',
    inbrowserSession,
    [...inTurn(), { ...text('So'), turnId: 't2' }],
  ],
])('checks that %s', (rule, dialect, events) => {
  expect(violations(dialect, events)[0]).toMatchObject({ kind: 'order', rule });
});
