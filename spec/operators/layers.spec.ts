import { describe, expect, it } from 'vitest';
import { marbles } from '../../hosts/testing/index.js';
import { modelToStrategy, strategyToSession } from '../../operators/index.js';
import { through } from '../support/operators.js';

const usage = { promptTokens: 1_000_000, outputTokens: 100_000, cachedTokens: 400_000, reasoningTokens: 7 };
const call = { kind: 'tool_call', id: 'c', name: 'edit', args: { a: 1 }, signature: 'c2ln' };
const error = { kind: 'error', message: 'Quota' };
const turnComplete = (more?) => ({
  kind: 'turn_complete',
  usage: { ...usage, ...more },
  details: { requestedModel: 'acme:tern' },
});

describe('modelToStrategy', () => {
  const model = {
    r: { kind: 'thinking', text: 'Hm' },
    t: { kind: 'text', text: 'Hi' },
    c: call,
    u: { kind: 'usage', usage },
    e: error,
  };
  const strategy = {
    r: { kind: 'thinking', chunk: 'Hm' },
    t: { kind: 'text', chunk: 'Hi' },
    c: call,
    u: turnComplete(),
    e: error,
  };

  it('follows the published table, and makes turn_complete of usage and the model id', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-r-t-c-u-|', model).pipe(modelToStrategy({ model: 'acme:tern' }))).toBe(
        '-r-t-c-u-|',
        strategy,
      );
    }));

  it('gives nothing after an error, and leaves its source', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-t-e-t-u-|', model);
      expectObservable(source.pipe(modelToStrategy())).toBe('-t-[e |]', strategy);
      expectSubscriptions(source.subscriptions).toBe('^--!');
    }));

  it('fails a call that stops with neither usage nor an error', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-t-|', model).pipe(modelToStrategy())).toBe('-"Hi"-[error |]');
      expectObservable(cold('-t-#', model).pipe(modelToStrategy())).toBe('-"Hi"-[error #]');
    }));
});

describe('strategyToSession', () => {
  const turnId = 't1';
  const result = { ok: true, summary: 'Saved', workspacePatch: { code: 'x' }, runtimePatch: { sandboxVersion: 2 } };
  const strategy = {
    t: { kind: 'text', chunk: 'Hi' },
    c: call,
    r: { kind: 'tool_result', id: 'c', result },
    x: { kind: 'custom', name: 'milestone', data: 1 },
    u: turnComplete(),
    e: error,
  };

  it('starts the turn first, puts changes after the result that caused them, and completes last', () =>
    marbles(({ cold, expectObservable }) => {
      const source = cold('-c-r      -u-x-t-u-|', strategy);
      const expected = '   sc-[f w n]-m-x-t-m-[completed |]';
      expectObservable(source.pipe(strategyToSession({ turnId }))).toMatch(expected, {
        s: { kind: 'turn_started', turnId },
        c: { kind: 'tool_started', turnId, callId: 'c', name: 'edit', args: { a: 1 }, signature: 'c2ln' },
        f: { kind: 'tool_finished', turnId, callId: 'c', result },
        w: { kind: 'workspace_changed', workspace: { code: 'x', rules: '' } },
        n: { kind: 'runtime_changed', runtime: { sandboxVersion: 2 } },
        m: { kind: 'turn_completed', turnId, details: { requestedModel: 'acme:tern' } },
        x: { kind: 'strategy_event', name: 'milestone', data: 1 },
        t: { kind: 'text', turnId, chunk: 'Hi' },
      });
    }));

  it('gives nothing after an error', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-e-t-u-|', strategy).pipe(strategyToSession())).toBe('[turn_started][error:Quota |]');
    }));

  it.each([
    [{}, 'error'],
    [{ onEarlyEnd: 'complete' }, 'completed'],
  ])('with %j ends a strategy that stops half-way as %s', (options, kind) => {
    expect(through([strategy.t], strategyToSession(options)).at(-1).kind).toBe(kind);
  });

  const prices = { 'acme:tern': { input: 3, output: 10, cacheRead: 0.5 } };
  it.each([
    ['the price table', turnComplete(), prices, { costUsd: 3, costEstimated: true }],
    [
      'its own costUsd, past the table',
      turnComplete({ costUsd: 0.25 }),
      prices,
      { costUsd: 0.25, costEstimated: false },
    ],
    ['nothing', turnComplete(), undefined, { costUsd: 0, costEstimated: true }],
  ])('prices usage by %s', (_, event, given, cost) => {
    const tokens = { tokensIn: 1_000_000, tokensOut: 100_000, tokensCached: 400_000, tokensReasoning: 7 };
    expect(through([event], strategyToSession({ prices: given }))[1].metrics).toEqual({ ...tokens, ...cost });
  });
});
