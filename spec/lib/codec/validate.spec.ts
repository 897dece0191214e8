import { from } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { arcturn, inbrowserModel } from '../../../lib/dialects/index.js';
import { DecodeError } from '../../../lib/index.js';
import { decode } from '../../../operators/index.js';
import { decoded, settle, summaryOf, translated, violations, writable } from '../../support/run.js';

const text = (text) => ({ kind: 'text', text });
const usage = { kind: 'usage', usage: { promptTokens: 1, outputTokens: 2 } };
const failureOf = (dialect, events) => settle(from(events).pipe(decode(dialect)));

describe('a malformed known event', () => {
  const stream = [text('A'), { kind: 'usage', usage: { promptTokens: 'secret', outputTokens: 2 } }, text('B'), usage];

  it('fails the run, and then the stream with the dialect, the index and the field, but no content', () => {
    const { values, error } = failureOf(inbrowserModel, stream);
    expect(error).toBeInstanceOf(DecodeError);
    expect(error).toMatchObject({ dialect: 'inbrowser-model', index: 1, field: 'usage.promptTokens' });
    expect(error.message).toBe(
      'inbrowser-model event 1: "usage" has a bad field "usage.promptTokens": expected number, received string.',
    );
    expect(values.at(-1)).toMatchObject({ type: 'run.end', outcome: 'error', error: { message: error.message } });
  });

  it("is reported and left out under onInvalid: 'skip'", () => {
    const events = decoded(inbrowserModel, stream, { onInvalid: 'skip' });
    expect(events.diagnostics).toMatchObject([{ kind: 'loss', code: 'invalid-event', index: 1 }]);
    expect(events.flatMap((event) => event.text ?? [])).toEqual(['A', 'B']);
  });

  it('is still caught once its schema has been compiled', () => {
    const { error } = failureOf(inbrowserModel, [...Array(2000).fill(text('A')), text({})]);
    expect(error).toMatchObject({ index: 2000, field: 'text' });
  });

  it('is caught inside a sub-agent', () => {
    const event = { type: 'messageStream', event: { type: 'textDelta', blockIndex: 0 } };
    expect(failureOf(arcturn, [{ type: 'subagentEvent', agentId: 'a', event }]).error).toMatchObject({
      field: 'event.delta',
    });
  });

  it.each([[null], [undefined], ['text'], [[]], [{}], [{ kind: 1 }]])('includes %j', (record) => {
    expect(failureOf(inbrowserModel, [record]).error).toBeInstanceOf(DecodeError);
  });
});

describe('null', () => {
  it('is absent in an optional field, and the source is left as it was', () => {
    const call = Object.freeze({ kind: 'tool_call', id: 'c', name: 'n', args: {}, signature: null });
    expect(translated(inbrowserModel, inbrowserModel, [call, usage])[0]).toStrictEqual({
      kind: 'tool_call',
      id: 'c',
      name: 'n',
      args: {},
    });
  });

  it('is malformed in a required one', () => {
    expect(failureOf(inbrowserModel, [text(null)]).error.message).toContain('received null');
  });
});

describe('what a newer version adds', () => {
  const stream = [{ ...text('A'), logprob: 'novel-field' }, { kind: 'citation', url: 'novel-event' }, text('B'), usage];

  it('breaks no rule, and comes back in its own dialect', () => {
    expect(violations(inbrowserModel, stream)).toEqual([]);
    expect(translated(inbrowserModel, inbrowserModel, stream)).toEqual(stream);
  });

  it.each(writable.filter((target) => target !== inbrowserModel))(
    'is reported, and does not leak into $id',
    (target) => {
      const output = translated(inbrowserModel, target, stream);
      expect(JSON.stringify(output)).not.toContain('novel');
      expect(output.codes).toEqual(expect.arrayContaining(['native', 'extra']));
      expect(summaryOf(target, output)).toMatchObject({ text: 'AB', outcome: 'completed' });
    },
  );
});
