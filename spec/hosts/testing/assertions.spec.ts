import { catchError, EMPTY, filter, from, NEVER, of } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { assertConforms } from '../../../hosts/testing/arbitraries.js';
import {
  ask,
  assertEmits,
  assertRun,
  assertValid,
  atEveryEvent,
  call,
  cut,
  decide,
  emit,
  fail,
  result,
  say,
  script,
  think,
} from '../../../hosts/testing/index.js';
import { matchers } from '../../../hosts/testing/vitest.js';
import { anthropic, arcturn, inbrowserSession, pi } from '../../../lib/dialects/index.js';
import { translate } from '../../../operators/index.js';

expect.extend(matchers);

async function* slowly(events) {
  for (const event of events) yield await event;
}
const hello = script(inbrowserSession, say('Hel', 'lo'));

describe('an asynchronous source', () => {
  it('passes when it does what the diagram says', async () => {
    await assertEmits(slowly(hello), 'turn_started "Hel" ... completed |');
    await assertRun(slowly(hello), '"Hel" "lo" |', {}, { dialect: inbrowserSession });
    await expect(slowly(hello)).toEmit('... completed |');
    await expect(from(script(think('Hm'), fail('Quota')))).toRun('~"Hm" fail:Quota |');
  });

  it.each([
    ['gives another event', () => assertEmits(slowly(hello), 'turn_started "lo" ... |'), 'differs at event 1'],
    ['never gives the event after the dots', () => assertEmits(slowly(hello), '... error |'), 'differs'],
    ['completes where it should fail', () => assertEmits(of('a'), 'a #'), 'completion'],
    ['does not end', () => assertEmits(NEVER, '|', {}, { timeout: 5 }), 'had not ended after 5 ms'],
    ['has a diagram with no ending', () => assertEmits(of('a'), 'a'), 'must end with'],
    ['is not a valid run', () => assertRun(from(script(say('a'), cut())), '"a" |'), 'never ends'],
    ['fails toEmit', () => expect(of('a')).toEmit('b |'), 'differs'],
    ['fails toRun', () => expect(from(script(say('a')))).toRun('"b" |'), 'differs'],
  ])('fails when it %s', (_, assertion, message) => expect(assertion()).rejects.toThrow(message));
});

describe('toBeValid', () => {
  it('passes a valid stream, in an array or live', async () => {
    expect(hello).toBeValid(inbrowserSession);
    expect(script(say('a'))).toBeValid();
    await expect(slowly(hello)).toBeValid(inbrowserSession);
  });

  it.each([
    ['a broken order', hello.slice(1), inbrowserSession, 'event 0 (text)'],
    ['a broken schema', [{ ...hello[0], turnId: 7 }], inbrowserSession, 'field "turnId"'],
    ['a stream that is cut off', hello.slice(0, -1), inbrowserSession, 'not valid'],
    ['a stream of another dialect', script(arcturn, say('a')), pi, 'no pi event'],
    ['run events with no ending', script(say('a'), cut()), undefined, 'never ends'],
  ])('fails %s', async (_, events, dialect, message) => {
    expect(() => expect(events).toBeValid(dialect)).toThrow(message);
    await expect(expect(slowly(events)).toBeValid(dialect)).rejects.toThrow(message);
    expect(events).not.toBeValid(dialect);
  });
});

describe('the grammar of run events', () => {
  const signature = emit({ type: 'signature', of: 'text', id: 'part-1', signature: 's' });
  const events = script(say('a'), signature, call('read'), ask(), decide('allow'), result('ok'));
  const changed = (type, change) => events.flatMap((event) => (event.type === type ? change(event) : event));

  it.each([
    ['an approval of no call', changed('approval.request', (event) => ({ ...event, call: 'x' })), 'not pending'],
    ['a signature of no part', changed('signature', (event) => ({ ...event, id: 'x' })), 'signs nothing'],
    ['a tool that starts twice', changed('tool.start', (event) => [event, event]), 'already started'],
  ])('fails %s', (_, broken, message) => {
    assertValid(events);
    expect(() => assertValid(broken)).toThrow(message);
  });
});

describe('atEveryEvent', () => {
  it('cuts and fails a stream at each event', async () => {
    const seen = [];
    await atEveryEvent(
      ['a', 'b'],
      (source) => source,
      (output, { how, error }) => seen.push(`${output.join('')} ${how} ${!!error}`),
    );
    expect(seen).toEqual([' cut false', ' failed true', 'a cut false', 'a failed true', 'ab failed true']);
  });

  it('finds a pipeline that swallows an ending, and says where', async () => {
    const careless = (source) =>
      source.pipe(
        translate(inbrowserSession, arcturn),
        filter(({ reason }) => reason !== 'error'),
        catchError(() => EMPTY),
      );
    await expect(atEveryEvent(hello, careless, (output) => assertValid(output, arcturn))).rejects.toThrow(
      'is cut after 1 of 5 events',
    );
  });
});

describe('the conformance suite', () => {
  const options = { targets: [arcturn], showsEnding: (read) => read.at(-1).kind === 'completed' };
  const withRow = (type, row) => ({
    ...inbrowserSession,
    decoder(lane, stream) {
      const decoder = inbrowserSession.decoder(lane, stream);
      return { ...decoder, on: { ...decoder.on, [type]: (event) => row(event, decoder.on[type], lane) } };
    },
  });

  it('passes a sound dialect', () => expect(() => assertConforms(inbrowserSession, options)).not.toThrow());

  it.each([
    ['doubles text', withRow('text', (event, row) => [row(event), row(event)]), 'text: expected'],
    ['trims text', withRow('text', (event, row) => row({ ...event, chunk: event.chunk.trim() })), 'text: expected'],
    [
      'reads an error as a success',
      withRow('error', (_event, _row, lane) => lane.end({ outcome: 'completed' })),
      'outcome: expected',
    ],
    [
      'reads a cut as a success',
      withRow('text', (event, row, lane) => [
        row(event),
        Object.assign(lane.run, { endsAs: { outcome: 'completed' } }),
      ]),
      'reads as completed',
    ],
    [
      'claims what it cannot keep',
      { ...inbrowserSession, capabilities: [...inbrowserSession.capabilities, 'cut-calls'] },
      'capabilities predict',
    ],
  ])('fails one that %s', (_, dialect, message) => expect(() => assertConforms(dialect, options)).toThrow(message));

  it('refuses a read-only dialect with nothing to read', () =>
    expect(() => assertConforms(anthropic)).toThrow('needs samples'));
});
