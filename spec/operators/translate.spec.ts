import { from, generate, map, Subject, take, tap } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { call, marbles, result, say, script, user } from '../../hosts/testing/index.js';
import { arcturn, inbrowserModel, inbrowserSession } from '../../lib/dialects/index.js';
import { decode, encode, summarize, translate } from '../../operators/index.js';
import { collect, settle, summaryOf, violations, writable } from '../support/run.js';

const model = {
  a: { kind: 'text', text: 'Hel' },
  b: { kind: 'text', text: 'lo' },
  u: { kind: 'usage', usage: { promptTokens: 1, outputTokens: 2 } },
  x: { kind: 'text', text: 7 },
};
const failure = (message) => ({ e: { kind: 'error', message } });

describe.each([
  ['translate', (options?) => translate(inbrowserModel, inbrowserSession, options)],
  [
    'decode and encode',
    (options?) => (source) => source.pipe(decode(inbrowserModel, options), encode(inbrowserSession)),
  ],
])('%s', (_, toSession) => {
  it('emits each event in the frame that causes it', () =>
    marbles(({ cold, expectObservable }) => {
      const source = cold('-a                   -b   -u                         -|', model);
      const expected = '   -[turn_started "Hel"]-"lo"-[turn_completed completed]-|';
      expectObservable(source.pipe(toSession())).toBe(expected);
    }));

  it('emits nothing for an empty source', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('--|').pipe(toSession())).toBe('--|');
    }));

  it('fails a run that its source leaves unfinished', () =>
    marbles(({ cold, expectObservable }) => {
      const source = cold('-a                   -|', model);
      const expected = '   -[turn_started "Hel"]-[e |]';
      expectObservable(source.pipe(toSession())).toMatch(expected, failure('The stream ended before the run did.'));
    }));

  it("fails the run at a source's error, and then errors", () =>
    marbles(({ cold, expectObservable }) => {
      const reset = new Error('Connection reset');
      const source = cold('-a                   -#', model, reset);
      const expected = '   -[turn_started "Hel"]-[e #]';
      expectObservable(source.pipe(toSession())).toMatch(expected, failure(reset.message), reset);
    }));

  it('fails the run at a malformed event, errors, and leaves the source', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-a                   -x    -b-|', model);
      const expected = '   -[turn_started "Hel"]-[e #]';
      const subs = '       ^-                   -!';
      expectObservable(source.pipe(toSession())).toMatch(expected, failure(/event 1/), /event 1/);
      expectSubscriptions(source.subscriptions).toBe(subs);
    }));

  it('goes on past a malformed event when told to skip', () =>
    marbles(({ cold, expectObservable }) => {
      const source = cold('-a                   -x-b', model);
      const expected = '   -[turn_started "Hel"]---"lo"';
      expectObservable(source.pipe(toSession({ onInvalid: 'skip' }))).toBe(expected);
    }));

  it('leaves the source on unsubscription, with no closing events', () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-a                   --b-u-|', model);
      const subs = '       ^-                   -!';
      const expected = '   -[turn_started "Hel"]-';
      expectObservable(source.pipe(toSession()), subs).toBe(expected);
      expectSubscriptions(source.subscriptions).toBe(subs);
    }));

  it('gives a second subscriber a valid stream of its own, with the same ids', () =>
    marbles(({ hot, expectObservable }) => {
      const shared = hot('-a        ---b       -u              -|', model).pipe(toSession());
      const early = '     -[s "Hel"]---"lo"    -[... completed]-|';
      const joins = '     --        -^';
      const late = '      --        ---[s "lo"]-[... completed]-|';
      const s = { kind: 'turn_started', turnId: 'inbrowser-model-1' };
      expectObservable(shared).toBe(early, { s });
      expectObservable(shared, joins).toBe(late, { s });
    }));

  it('stops a synchronous source that never ends', () => {
    const endless = generate({ initialState: 0, iterate: (count) => count + 1 }).pipe(map(() => model.a));
    expect(collect(endless.pipe(toSession(), take(3)))).toHaveLength(3);
  });

  it('keeps the order when a subscriber makes the source emit', () => {
    const source = new Subject();
    const reenter = ({ kind }) => kind === 'turn_started' && [model.b, model.u].map((event) => source.next(event));
    const { values } = settle(source.pipe(toSession(), tap(reenter)));
    source.next(model.a);
    expect(violations(inbrowserSession, values)).toEqual([]);
    expect(summaryOf(inbrowserSession, values).text).toBe('Hello');
  });
});

describe.each(writable)('$id', (source) => {
  it.each(writable)('gives $id each delta in the frame that it came in', (target) =>
    marbles(({ play, expectRun }) => {
      const diagram = '-~"Hm"-~"m."--"Hel"-"lo"-|';
      expectRun(play(source, diagram).pipe(translate(source, target)), { dialect: target }).toBe(diagram);
    }),
  );

  it('emits nothing that changes when the source reuses its objects', () => {
    const events = structuredClone(
      script(source, user('Hi'), call('look', { at: ['sea'] }), result('calm', { data: { waves: [0] } }), say('So')),
    );
    const output = collect(from(events).pipe(translate(source, source)));
    const before = structuredClone(output);
    const scribble = (value) => {
      for (const [key, field] of Object.entries(value))
        value[key] = field && typeof field === 'object' ? scribble(field) : 'changed';
      return value;
    };
    scribble(events);
    expect(output).toEqual(before);
  });
});

it('stamps a required time from the clock that it is given', () => {
  const [start] = collect(from([model.a]).pipe(translate(inbrowserModel, arcturn, { now: () => 42 })));
  expect(start.prompt.timestamp).toBe(42);
});

describe('summarize', () => {
  it('emits once, at completion', () =>
    marbles(({ play, expectObservable }) => {
      const source = play('-~"Hm"-"Hel"-"lo"-[end]-|');
      const expected = '   --    --    --   --    -[s |]';
      const s = { text: 'Hello', reasoning: 'Hm', tools: [], outcome: 'completed', usage: null };
      expectObservable(source.pipe(summarize())).toBe(expected, { s });
    }));

  it('does not call an empty stream a success', () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-|').pipe(summarize())).toMatch('-[s |]', { s: { outcome: 'truncated' } });
    }));

  it('passes an error on, with no summary', () =>
    marbles(({ play, expectObservable }) => {
      expectObservable(play('-"Hel"-#').pipe(summarize())).toBe('---#');
    }));
});
