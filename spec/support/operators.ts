import fc from 'fast-check';
import { from, takeUntil, timer } from 'rxjs';
import { expect, it } from 'vitest';
import {
  atEveryEvent,
  call,
  marbles,
  result,
  say,
  script,
  subagent,
  think,
  usage,
  user,
} from '../../hosts/testing/index.js';
import { conversation, seeded } from './arbitraries.js';
import { expectWellFormed } from './conformance.js';
import { collect } from './run.js';

export const through = (events, ...operators) => collect(from(events).pipe(...operators));

/** A marble spec whose picture is the one in the manual. `npx vitest run spec/operators -u` draws it again. */
export function itIsPictured(title, behaviour, test) {
  it(behaviour, async () => {
    const svg = marbles((helpers) => {
      test(helpers);
      return helpers.picture(title);
    });
    await expect(svg).toMatchFileSnapshot(`../../docs/pictures/${/^\w+/.exec(title)[0]}.svg`);
  });
}

/** What every operator on run events does at the edges. */
export function itHasManners(operator) {
  it('releases its source when it is left, and is the same for a second subscriber', () =>
    marbles(({ play, expectSubscriptions, flush }) => {
      const source = play('-"a "-[call:read]-[result:ok]-"b "-----|');
      const output = source.pipe(operator());
      const heard = [[], []];
      for (const values of heard) output.pipe(takeUntil(timer(9))).subscribe((value) => values.push(value));
      expectSubscriptions(source.subscriptions).toBe(['^--------!', '^--------!']);
      flush();
      expect(heard[1]).toEqual(heard[0]);
    }));

  it('passes on the error of its source', () =>
    marbles(({ play, flush }) => {
      const errors = [];
      play('-"a"-[call:read]-#', {}, 'lost')
        .pipe(operator())
        .subscribe({ error: (error) => errors.push(error) });
      flush();
      expect(errors).toEqual(['lost']);
    }));

  it('emits nothing for an empty source', () => expect(through([], operator())).toEqual([]));
}

const sample = script(
  user('Hi'),
  think('Hm'),
  call('ask'),
  subagent('scout', say('Hi')),
  result('ok'),
  say('Done ', 'now'),
  usage(1, 2),
);

/** For an operator that gives run events. */
export function itKeepsRunsWellFormed(operator, { closesCuts = true } = {}) {
  it('keeps generated runs well-formed', () =>
    fc.assert(
      fc.property(conversation, (events) => expectWellFormed(through(events, operator()))),
      seeded(100),
    ));

  if (closesCuts) {
    it('closes its runs wherever the source is cut or fails', () => atEveryEvent(sample, operator(), expectWellFormed));
  }
}
