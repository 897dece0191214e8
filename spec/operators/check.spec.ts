import { from } from 'rxjs';
import { expect, it } from 'vitest';
import { cut, say, script, user } from '../../hosts/testing/index.js';
import { inbrowserSession } from '../../lib/dialects/index.js';
import { check, ViolationError } from '../../operators/index.js';
import { itIsPictured, through } from '../support/operators.js';
import { settle, writable } from '../support/run.js';

const session = {
  s: { kind: 'turn_started', turnId: 't' },
  c: { kind: 'completed' },
  x: { kind: 'text', turnId: 't', chunk: 'Hi' },
};

itIsPictured('check(inbrowserSession)', 'fails at the first event that breaks a rule', ({ cold, expectObservable }) => {
  const source = cold('-s-x-c-x-|', session);
  const expected = '   -s-x-c-#';
  expectObservable(source.pipe(check(inbrowserSession))).toBe(
    expected,
    session,
    /^inbrowser-session event 3 \("text"\) breaks the order/,
  );
});

it.each(writable)('passes a valid stream of $id on unchanged, and fails one that is cut', (dialect) => {
  const events = script(dialect, user('Hi'), say('Hel', 'lo'));
  expect(through(events, check(dialect))).toEqual(events);
  expect(settle(from(script(dialect, user('Hi'), say('Hel'), cut())).pipe(check(dialect))).error).toBeInstanceOf(
    ViolationError,
  );
});

it('reports and goes on when it is given somewhere to report to', () => {
  const found = [];
  const events = [session.s, { ...session.x, chunk: 7 }, session.c];
  expect(through(events, check(inbrowserSession, { onViolation: (violation) => found.push(violation) }))).toEqual(
    events,
  );
  expect(found).toMatchObject([{ index: 1, kind: 'schema', rule: expect.stringContaining('"chunk"') }]);
});
