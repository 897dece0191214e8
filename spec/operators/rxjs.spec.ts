// What the operators count on in RxJS.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { concat, finalize, Observable, of, range, repeat, retry, Subject, share, take, throwError } from 'rxjs';
import { expect, it, vi } from 'vitest';
import { inbrowserModel } from '../../lib/dialects/index.js';
import { createBus } from '../../lib/index.js';
import { decode, summarize, textDeltas } from '../../operators/index.js';
import { stateful } from '../../operators/support/stateful.js';
import { collect, settle } from '../support/run.js';

const require = createRequire(import.meta.url);
const otherCopy = require(join(dirname(require.resolve('rxjs/package.json')), 'dist/bundles/rxjs.umd.js'));
const hello = { kind: 'text', text: 'Hello' };
const usage = { kind: 'usage', usage: { promptTokens: 1, outputTokens: 1 } };
const relay = () => stateful((emit) => ({ push: emit }));

it('works between Observables of another copy of RxJS, and releases them', () => {
  const source = new otherCopy.Subject();
  const deltas = source.pipe(decode(inbrowserModel), textDeltas(), otherCopy.take(1), otherCopy.toArray());
  const next = vi.fn();
  deltas.subscribe(next);
  source.next(hello);
  expect(next.mock.calls).toEqual([[[hello.text]]]);
  expect(source.observed).toBe(false);
});

it('hears nothing from a source that goes on after its ending', () => {
  const unruly = new Observable((subscriber) => {
    subscriber.next(hello);
    subscriber.next(usage);
    subscriber.complete();
    subscriber.next(hello);
    subscriber.error(new Error('Late'));
  });
  const { values, error } = settle(unruly.pipe(decode(inbrowserModel), summarize()));
  expect({ values, error }).toMatchObject({ values: [{ text: hello.text, outcome: 'completed' }], error: undefined });
});

it.each([
  ['completes', of(1)],
  ['fails', throwError(() => new Error('Lost'))],
  ['is left', range(0, Infinity)],
])('tears a source down once, when it %s', (_, source) => {
  const teardown = vi.fn();
  settle(source.pipe(finalize(teardown), relay(), take(3)));
  expect(teardown).toHaveBeenCalledOnce();
});

it('takes a source that throws as it is subscribed to for one that fails', () => {
  const lost = new Error('Lost');
  const source = new Observable((subscriber) => {
    subscriber.next(hello);
    throw lost;
  });
  const { values, error } = settle(source.pipe(decode(inbrowserModel)));
  expect([values.at(-1).outcome, error]).toEqual(['error', lost]);
});

it('starts afresh under retry and repeat, and counts as one subscriber of share', () => {
  const failing = concat(
    of(hello),
    throwError(() => new Error('Lost')),
  );
  const starts = (events) => events.filter(({ type }) => type === 'run.start').map(({ run }) => run);
  expect(starts(settle(failing.pipe(decode(inbrowserModel), retry(1))).values)).toHaveLength(2);
  expect(starts(collect(of(hello, usage).pipe(decode(inbrowserModel), repeat(2))))).toHaveLength(2);

  const source = new Subject();
  source.pipe(share(), relay()).subscribe().unsubscribe();
  expect(source.observed).toBe(false);
});

it('keeps the order of any number of values that a subscriber makes the source emit, and its ending last', () => {
  const source = new Subject();
  const heard = [];
  const burst = () => range(1, 20_000).subscribe(source);
  source.pipe(relay()).subscribe({
    next(value) {
      if (value === 0) burst();
      heard.push(value);
    },
    complete: () => heard.push('done'),
  });
  source.next(0);
  expect(heard).toEqual([...Array(20_001).keys(), 'done']);
});

it("stops listening to the bus when an operator's subscriber leaves", () => {
  const push = vi.fn();
  const bus = createBus();
  const listening = stateful(() => ({ push }))(bus.on('agent.idle')).subscribe();
  const ids = { agentId: 'a', adapterId: 'b', adapterName: 'c', adapterSessionId: 'd' };
  bus.emit('agent.idle', ids);
  listening.unsubscribe();
  bus.emit('agent.idle', ids);
  expect(push).toHaveBeenCalledOnce();
});
