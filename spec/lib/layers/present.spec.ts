import { getEventListeners } from 'node:events';
import { concat, NEVER, Observable, of, Subject } from 'rxjs';
import { describe, expect, it } from 'vitest';
import {
  observeModel,
  observeSession,
  observeStrategy,
  toModelClient,
  toSession,
  toStrategy,
} from '../../../lib/index.js';
import { drain, idle, kinds, stalling } from './support.js';

const cancelled = { kind: 'error', message: 'aborted' };
const text = { kind: 'text' };

describe.each([
  ['toModelClient', toModelClient, observeModel, 'chat'],
  ['toStrategy', toStrategy, observeStrategy, 'run'],
  ['toSession', toSession, observeSession, 'submit'],
])('%s', (_, present, observe, method) => {
  const start = (events, signal = new AbortController().signal) =>
    present({ id: 'x', [method]: events })[method]('input', signal);

  it('yields what the Observable gives for the input, and leaves no listener', async () => {
    const { signal } = new AbortController();
    expect(await drain(start((input) => of({ kind: 'text', input }), signal))).toEqual([{ ...text, input: 'input' }]);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('keeps the pace of its reader all the way back to an iterable', async () => {
    const source = stalling(text, text, text);
    const original = { [method]: (_, signal) => source.open(signal) };
    for await (const _ of start((input, flow) => observe(original, input, flow))) {
      await idle();
      expect(source.pulls).toBe(1);
      break;
    }
    expect([source.signals[0].aborted, source.returns]).toEqual([true, 1]);
  });

  it('ends as cancelled on an abort that the Observable ignores', async () => {
    const [controller, subject] = [new AbortController(), new Subject()];
    const events = drain(start(() => subject, controller.signal));
    subject.next(text);
    controller.abort();
    expect(subject.observed).toBe(false);
    expect(await events).toEqual([text, cancelled]);
  });

  it('lets an Observable that heeds the abort close first', async () => {
    const controller = new AbortController();
    const closing = (_, { signal }) =>
      new Observable((subscriber) => signal.addEventListener('abort', () => subscriber.next(text)));
    const events = drain(start(closing, controller.signal));
    controller.abort();
    expect(await events).toEqual([text, cancelled]);
  });
});

describe('toSession', () => {
  const started = { kind: 'turn_started', turnId: 't' };

  it('cancels what has been submitted, read or not, and nothing later', async () => {
    const session = toSession({ submit: (prompt) => concat(of(started), prompt ? of({ kind: 'completed' }) : NEVER) });
    const [reading, unread] = [drain(session.submit('')), session.submit('')];
    session.cancel();
    expect(await reading).toEqual([started, { ...cancelled, turnId: 't' }]);
    expect(await drain(unread)).toEqual(await reading);
    expect(kinds(await drain(session.submit('again')))).toEqual(['turn_started', 'completed']);
  });
});
