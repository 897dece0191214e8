import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { concat, firstValueFrom, lastValueFrom, take, toArray } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { liveAgent } from '../../../hosts/bridges/live/liveAgent.js';
import { deferred } from '../../../hosts/bridges/live/outlet.js';
import { inbrowserSession } from '../../../lib/dialects/index.js';
import { ofType, settle } from '../../support/run.js';

const started = { kind: 'turn_started', turnId: 't' };
const completed = { kind: 'completed' };
const text = (chunk) => ({ kind: 'text', turnId: 't', chunk });
const call = (callId) => ({ kind: 'tool_started', turnId: 't', callId, name: 'rm', args: { path: 'a' } });
const result = (callId, ok) => ({ kind: 'tool_finished', turnId: 't', callId, result: { ok, summary: '' } });

const agentOf = (drive, options?) => liveAgent({ dialect: inbrowserSession, drive }, options);
const say = (run, ...records) => {
  for (const record of records) run.push(record);
};
const saying = (...records) => agentOf(async (run) => say(run, ...records));
const all = (events) => lastValueFrom(events.pipe(toArray()));
const types = (events) => events.map(({ type }) => type);
const textIn = (events) => ofType(events, 'text.delta').reduce((whole, { text }) => whole + text, '');
const never = () => new Promise(() => {});

describe('one run for each subscription', () => {
  it('starts with the prompt, ends with its outcome, and has an id of its own', async () => {
    const agent = saying(started, text('Hi'), completed);
    const [first, second] = [await all(agent.run('Hello')), await all(agent.run('Again'))];
    expect(first[1]).toMatchObject({ type: 'input', role: 'user', content: [{ type: 'text', text: 'Hello' }] });
    expect(first.at(-1)).toMatchObject({ type: 'run.end', outcome: 'completed' });
    expect(second[0].run).not.toBe(first[0].run);
  });

  it('refuses a concurrent run as busy, and takes one that follows in the same tick', async () => {
    const agent = saying(started, completed);
    const both = all(concat(agent.run('1'), agent.run('2')));
    expect(settle(agent.run('3'))).toMatchObject({ values: [], error: { name: 'BusyError', code: 'busy' } });
    expect(ofType(await both, 'run.end')).toHaveLength(2);
  });

  it('folds further runs of the source into the first', async () => {
    const events = await all(saying(started, text('a'), completed, started, text('b'), completed).run('Hello'));
    expect(new Set(events.map(({ run }) => run)).size).toBe(1);
    expect([ofType(events, 'run.start').length, ofType(events, 'run.end').length, textIn(events)]).toEqual([
      1,
      1,
      'ab',
    ]);
  });

  it.each([
    ['says nothing', [], undefined, 'truncated'],
    ['stops half-way', [started, text('a')], undefined, 'truncated'],
    ['rejects at once', [], new Error('boom'), 'error'],
    ['rejects half-way', [started, text('a')], new Error('boom'), 'error'],
    ['rejects after its last event', [started, completed], new Error('boom'), 'error'],
    ['rejects with an AbortError', [started], AbortSignal.abort().reason, 'aborted'],
  ])('gets the outcome right for a source that %s', async (_, records, error, outcome) => {
    const agent = agentOf(async (run) => {
      say(run, ...records);
      if (error) throw error;
    });
    const events = await all(agent.run('Hello'));
    expect(types(events).slice(0, 2)).toEqual(['run.start', 'input']);
    expect(ofType(events, 'run.end')).toEqual([events.at(-1)]);
    expect(events.at(-1).outcome).toBe(outcome);
    expect(events.at(-1).error?.message).toBe(outcome === 'error' ? 'boom' : undefined);
  });

  it('ends the run, stops the source and errors when an event is malformed', () => {
    let signal: AbortSignal;
    const agent = agentOf((run) => {
      signal = run.signal;
      say(run, started, text('kept'), text(7), text('late'));
      return never();
    });
    const { values, error } = settle(agent.run('Hello'));
    expect([textIn(values), values.at(-1).outcome, error.name, signal.aborted]).toEqual([
      'kept',
      'error',
      'DecodeError',
      true,
    ]);
  });

  it('names what is wrong with a prompt', () => {
    expect(settle(saying().run([{ type: 'text' }])).error.message).toMatch(/A prompt is a string.*content\[0\]\.text/s);
  });
});

describe('aborting', () => {
  it('never starts the source when the signal has already aborted', async () => {
    const drive = vi.fn();
    const events = await all(agentOf(drive).run('Hello', { signal: AbortSignal.abort() }));
    expect([types(events), events.at(-1).outcome]).toEqual([['run.start', 'input', 'run.end'], 'aborted']);
    expect(drive).not.toHaveBeenCalled();
  });

  it.each([
    ['calls it a success', (run) => say(run, completed)],
    ['throws', () => Promise.reject(new Error('socket closed'))],
    ['never stops', never],
  ])('ends as aborted when the source %s', async (_, afterwards) => {
    const controller = new AbortController();
    const drive = async (run) => {
      say(run, started, text('a'));
      controller.abort();
      await afterwards(run);
    };
    const events = await all(agentOf(drive, { abortGraceMs: 5 }).run('Hello', { signal: controller.signal }));
    expect([textIn(events), events.at(-1).outcome, events.at(-1).error]).toEqual(['a', 'aborted', undefined]);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  it('leaves the outcome of a run that had already ended', async () => {
    const controller = new AbortController();
    const agent = agentOf(async (run) => {
      say(run, started, completed);
      controller.abort();
    });
    expect((await lastValueFrom(agent.run('Hello', { signal: controller.signal }))).outcome).toBe('completed');
  });

  it('aborts on unsubscribing, and holds the next run until the source has stopped', async () => {
    const stopped = deferred();
    const signals = [];
    const agent = agentOf(async (run) => {
      signals.push(run.signal);
      say(run, started);
      await stopped.done;
      say(run, completed);
    });
    await firstValueFrom(agent.run('1').pipe(take(1)));
    const next = lastValueFrom(agent.run('2'));
    await sleep(5);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    stopped.resolve();
    expect((await next).outcome).toBe('completed');
    expect(signals[1].aborted).toBe(false);
  });
});

describe('ready', () => {
  it('holds up a source that can wait', async () => {
    const gate = deferred();
    let [open, produced] = [false, 0];
    const agent = agentOf(async (run) => {
      for (const record of [started, text('a'), text('b'), completed]) {
        produced++;
        run.push(record);
        await run.ready();
      }
    });
    const events = all(agent.run('Hello', { ready: () => (open ? undefined : gate.done) }));
    await sleep(5);
    expect(produced).toBe(1);
    open = true;
    gate.resolve();
    expect(textIn(await events)).toBe('ab');
  });

  it('merges the deltas of a source that cannot', async () => {
    const chunks = Array.from({ length: 500 }, (_, index) => `${index} `);
    const agent = agentOf(async (run) => say(run, started, ...chunks.map(text), completed), { limits: { held: 20 } });
    const events = await all(agent.run('Hello', { ready: () => Promise.resolve() }));
    expect([textIn(events), events.at(-1).outcome]).toEqual([chunks.join(''), 'completed']);
  });

  it('fails visibly when the queue is full, and loses nothing that it held', () => {
    const calls = Array.from({ length: 50 }, (_, index) => call(`c${index}`));
    const agent = agentOf(async (run) => say(run, started, ...calls), { limits: { held: 20 } });
    const { values, error } = settle(agent.run('Hello', { ready: never }));
    expect(error).toMatchObject({ name: 'LimitError', limit: 'held' });
    expect(ofType(values, 'tool.call').map(({ id }) => id)).toEqual(calls.slice(0, 19).map(({ callId }) => callId));
    expect(types(values).slice(-3)).toEqual(['response.end', 'step.end', 'run.end']);
  });

  it('does not hold up an abort', async () => {
    const agent = agentOf(async (run) => {
      run.push(started);
      await run.ready();
    });
    const last = await lastValueFrom(agent.run('Hello', { ready: never, signal: AbortSignal.timeout(5) }));
    expect(last.outcome).toBe('aborted');
  });

  it('fails the run when it rejects', async () => {
    const agent = agentOf((run) => {
      run.push(started);
      return never();
    });
    await expect(all(agent.run('Hello', { ready: () => Promise.reject(new Error('gone')) }))).rejects.toThrow('gone');
  });
});

describe('approvals', () => {
  const gated = (checkEdit?) =>
    agentOf(async (run) => {
      say(run, started, call('c1'));
      const { verdict } = await run.request({ call: 'c1', name: 'rm', args: { path: 'a' }, checkEdit });
      say(run, result('c1', verdict === 'allow'), completed);
    });

  it.each([
    ['no approver', undefined, /no approver/],
    ['a throw', () => JSON.parse('{'), /approver failed/],
    ['a rejection', () => Promise.reject(new Error('offline')), /offline/],
    ['no answer', () => {}, /no answer/],
    ['an answer that is merely truthy', () => true, /no answer/],
    ['an edit that cannot be applied', () => ({ verdict: 'allow', args: { path: 'b' } }), /other arguments/],
  ])('reads %s as a denial', async (_, approve, reason) => {
    const events = await all(gated().run('Hello', { approve }));
    expect(ofType(events, 'approval.decision')).toMatchObject([{ verdict: 'deny' }]);
    expect(ofType(events, 'approval.decision')[0].reason).toMatch(reason);
    expect(ofType(events, 'tool.result')).toMatchObject([{ status: 'denied' }]);
  });

  it('takes arguments that come back unchanged as a plain yes, and reports an edit', async () => {
    const same = await all(gated().run('Hello', { approve: ({ args }) => ({ verdict: 'allow', args }) }));
    const approve = () => ({ verdict: 'allow', args: { path: 'b' } });
    const edited = await all(gated(() => undefined).run('Hello', { approve }));
    expect(ofType(same, 'tool.result')).toMatchObject([{ status: 'succeeded' }]);
    expect(ofType(edited, 'approval.decision')).toMatchObject([{ verdict: 'allow', args: { path: 'b' } }]);
  });

  it('withdraws a request that is still open at an abort', async () => {
    const approve = vi.fn(never);
    const events = await all(gated().run('Hello', { approve, signal: AbortSignal.timeout(5) }));
    expect(approve.mock.calls[0][0]).toMatchObject({ id: ofType(events, 'approval.request')[0].id, call: 'c1' });
    expect(approve.mock.calls[0][0].signal.aborted).toBe(true);
    expect(ofType(events, 'approval.decision')).toMatchObject([{ verdict: 'cancelled' }]);
  });

  it('ends the run when a denial asks for that', async () => {
    const events = await all(gated().run('Hello', { approve: () => ({ verdict: 'deny', abort: true }) }));
    expect([ofType(events, 'approval.decision')[0].verdict, events.at(-1).outcome]).toEqual(['deny', 'aborted']);
  });
});
