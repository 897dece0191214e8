import { delay, map, mergeMap, of, timer } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { call, like, marbles, ref, result, say, script, subagent } from '../../../hosts/testing/index.js';
import { anthropic, arcturn, inbrowserSession } from '../../../lib/dialects/index.js';
import { ofType } from '../../../operators/index.js';

const failureOf = (test) => {
  try {
    marbles(test);
  } catch (error) {
    return error.message;
  }
  return 'It passed.';
};

describe('diagrams', () => {
  it('give a group one frame, so that the lines of a one-to-many operator align', () =>
    marbles(({ cold, expectObservable }) => {
      const source = cold('-a    -b    -|');
      const expected = '   -[a a]-[b b]-|';
      expectObservable(source.pipe(mergeMap((value) => of(value, value)))).toBe(expected);
    }));

  it('mean what they mean in RxJS, when they are standard', () =>
    marbles(({ cold, hot, expectObservable, expectSubscriptions }) => {
      const source = hot('-a-^-(bc)-d 10ms e|');
      expectObservable(source, '^ 9ms !').toBe('--(bc)-d');
      expectObservable(cold('a 1s b#').pipe(delay(0))).toBe('a 1s b#');
      expectSubscriptions(source.subscriptions).toBe('^ 9ms !');
    }));

  it('run on a virtual clock, with ids that repeat', () => {
    const observed = () =>
      marbles(({ flush, id }) => {
        const seen = [];
        timer(40).subscribe(() =>
          seen.push(
            Date.now(),
            new Date().getUTCMilliseconds(),
            performance.now(),
            id(),
            crypto.randomUUID(),
            Math.random(),
          ),
        );
        flush();
        return seen;
      });
    expect(observed().slice(0, 4)).toEqual([40, 40, 40, 'id-1']);
    expect(observed()).toEqual(observed());
    expect(Date.now()).toBeGreaterThan(1e12);
  });
});

describe('a test fails', () => {
  const ids = { a: { id: 'x', n: 1 }, b: { id: 'y', n: 2 } };

  it.each([
    ['on another value', ({ cold, expectObservable }) => expectObservable(cold('a|')).toBe('b|'), 'differ at frame 0'],
    [
      'on another frame',
      ({ cold, expectObservable }) => expectObservable(cold('-a|')).toBe('a-|'),
      'differ at frame 0',
    ],
    [
      'on an event too many',
      ({ cold, expectObservable }) => expectObservable(cold('[a b]|')).toBe('a|'),
      'differ at frame 0',
    ],
    [
      'on a missing completion',
      ({ cold, expectObservable }) => expectObservable(cold('a-')).toBe('a|'),
      'differ at frame 1',
    ],
    [
      'on another error',
      ({ cold, expectObservable }) => expectObservable(cold('#', {}, 'x')).toBe('#', {}, 'y'),
      'the error "x"',
    ],
    ['on an unknown letter in a source', ({ cold }) => cold('-x|', ids), '"x"'],
    [
      'on an unknown letter in an expectation',
      ({ cold, expectObservable }) => expectObservable(cold('a|', ids)).toBe('x|', ids),
      '"x"',
    ],
    ['on a forgotten toBe', ({ cold, expectObservable }) => void expectObservable(cold('a|')), 'never checked'],
    [
      'on a forgotten toBe of subscriptions',
      ({ expectSubscriptions }) => void expectSubscriptions([]),
      'never checked',
    ],
    ['when it expects nothing', ({ cold }) => void cold('a|'), 'expects nothing'],
    ['when it is async', async () => {}, 'cannot be async'],
    [
      'on a field too many, unless it matches partially',
      ({ cold, expectObservable }) => expectObservable(cold('a|', ids)).toBe('a|', { a: { n: 1 } }),
      'id: expected undefined',
    ],
    [
      'on a field that a partial match names',
      ({ cold, expectObservable }) => expectObservable(cold('a|', ids)).toBe('a|', { a: like({ n: 2 }) }),
      'n: expected 2, got 1',
    ],
    [
      'when one reference has two ids',
      ({ cold, expectObservable }) => expectObservable(cold('ab|', ids)).toMatch('aa|', { a: { id: ref('r') } }),
      'ref(r), which is "x"',
    ],
    [
      'when two references have one id',
      ({ cold, expectObservable }) =>
        expectObservable(cold('aa|', ids)).toMatch('ab|', { a: { id: ref('r') }, b: { id: ref('s') } }),
      'other than ref(r)',
    ],
    [
      'when another Observable differs',
      ({ cold, expectObservable }) => expectObservable(cold('a|')).toEqual(cold('b|')),
      'differ',
    ],
    [
      'on other subscriptions',
      ({ cold, expectSubscriptions }) => expectSubscriptions(cold('a|').subscriptions).toBe('^!'),
      'ubscription',
    ],
    [
      'on a run that is not well-formed',
      ({ play, expectRun }) => expectRun(play('"a"|').pipe(ofType('text.delta'))).toBe('"a"|'),
      'not well-formed',
    ],
    [
      'on a stream of another dialect',
      ({ play, expectRun }) => expectRun(play(inbrowserSession, '"a"|'), { dialect: arcturn }).toBe('"a"|'),
      'arcturn',
    ],
    [
      'on a failed run that the diagram does not name',
      ({ play, expectRun }) => expectRun(play('"a"[fail]|')).toBe('"a"-|'),
      'run.end',
    ],
    ['on text where reasoning was expected', ({ play, expectRun }) => expectRun(play('"a"|')).toBe('~"a"|'), 'differ'],
  ])('%s', (_, test, message) => expect(failureOf(test)).toContain(message));

  it('with one diagram above the other, a mark, and the fields that differ', () => {
    const message = failureOf(({ cold, expectObservable }) => {
      const spoil = map((value) => (value.n === 2 ? { ...value, n: 3 } : value));
      expectObservable(cold('-a-b-|', ids).pipe(spoil)).toBe('-a-b-|', ids);
    });
    expect(message).toMatchInlineSnapshot(`
      "The diagrams differ at frame 3.

      source    -a-b                 -|
      expected  -a-b                 -|
      actual    -a-[{"id":"y","n":3}]-|
                    ^
      expected  {"id":"y","n":2}
      actual    {"id":"y","n":3}
        n: expected 2, got 3"
    `);
  });
});

describe('an expected run', () => {
  it.each([
    ['a failure', '["a" fail]|'],
    ['an abandoned step', '["a" retry "b"]|'],
  ])('must name %s, even beside dots', (_, diagram) => {
    expect(failureOf(({ play, expectRun }) => expectRun(play(diagram)).toBe('[...]|'))).toContain('differ at frame 0');
  });

  it('has whole arguments and data, unless it matches partially', () => {
    const moves = { c: call('read', { path: 'a', force: true }), r: result('ok', { data: { a: 1, b: 2 } }) };
    const failure = (method, expected) =>
      failureOf(({ play, expectRun }) => expectRun(play('cr|', moves))[method]('cr|', { ...moves, ...expected }));
    expect(failure('toBe', { c: call('read', { path: 'a' }) })).toContain('args.force: expected undefined');
    expect(failure('toBe', { r: result('ok', { data: {} }) })).toContain('data.a: expected undefined');
    expect(failure('toBe', { c: call('read', like({ path: 'a' })), r: result() })).toBe('It passed.');
    expect(failure('toMatch', { c: call('read', { path: 'a' }) })).toBe('It passed.');
  });

  it('cannot give a detail to a move that takes none', () => {
    expect(failureOf(({ play, expectRun }) => expectRun(play('[abort]|')).toBe('[abort:Late]|'))).toContain('differ');
  });
});

it('refuses a subscription that ends and never began', () => {
  expect(
    failureOf(({ cold, expectSubscriptions }) => expectSubscriptions(cold('a|').subscriptions).toBe('-!')),
  ).toContain('needs a ^');
});

describe('a script', () => {
  it.each([
    [() => script(result('ok')), 'no call waiting'],
    [() => script(call('a'), result('ok', { of: 'b' })), 'no call to "b"'],
    [() => script('Hi'), 'takes moves'],
    [() => script(anthropic, say('Hi')), 'read-only'],
  ])('says what is wrong with it: %#', (write, message) => expect(write).toThrow(message));

  it('nests a sub-agent under the call that is waiting', () => {
    const events = script(arcturn, call('ask'), subagent('scout', say('x')), result('ok'));
    expect(events.filter(({ type }) => type.startsWith('subagent')).map(({ type }) => type)).toEqual(
      expect.arrayContaining(['subagentStart', 'subagentEvent', 'subagentEnd']),
    );
  });
});

it('draws stream content as text', () => {
  const svg = marbles(({ cold, expectObservable, picture }) => {
    expectObservable(cold('a|', { a: '</text><script>\u0000' })).toBe('a|', { a: /script/ });
    return picture('<b>');
  });
  expect(svg).not.toMatch(/<script|<b>|\p{Cc}(?<!\n)/u);
  expect(svg).toContain('&#60;script&#62;');
});
