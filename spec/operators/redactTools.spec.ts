import { from } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { abort, call, callInput, progress, result, script } from '../../hosts/testing/index.js';
import { redact } from '../../operators/index.js';
import { collect, ofType } from '../support/run.js';

const redacted = (...moves) => collect(from(script(...moves)).pipe(redact(['sk-123'])));
const joined = (events, type) => ofType(events, type).reduce((whole, { text }) => whole + text, '');

describe('redact', () => {
  it('catches a secret that is split over progress, and gives what it held back before the result', () => {
    const events = redacted(call('run'), progress('Key sk-'), progress('123, then sk'), result('ok'));
    const beforeResult = events.slice(0, events.indexOf(ofType(events, 'tool.result')[0]));
    expect(joined(beforeResult, 'tool.progress')).toBe('Key [REDACTED], then sk');
  });

  it('keeps what it held back of arguments that are cut off', () => {
    expect(joined(redacted(callInput('run', '{"a":"sk-123 task'), abort()), 'tool.input.delta')).toBe(
      '{"a":"[REDACTED] task',
    );
  });

  it.each([
    ['keeps', 'is unchanged', 'plain', 'signed', 'signed'],
    ['drops', 'had a secret in its arguments', 'sk-123', 'signed', undefined],
    ['drops', 'had a secret in that signature', 'plain', 'by sk-123', undefined],
  ])('%s the signature of a call that %s', (_, __, key, signature, expected) => {
    expect(ofType(redacted(call('run', { key }, { signature })), 'tool.call')[0].signature).toBe(expected);
  });
});
