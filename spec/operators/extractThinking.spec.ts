import { defer } from 'rxjs';
import { expect, it } from 'vitest';
import { emit, fail, marbles, say, script } from '../../hosts/testing/index.js';
import { extractThinking, retryRun } from '../../operators/index.js';
import { expectWellFormed } from '../support/conformance.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { decoded, encoded, settle, summaryOf, summaryOfRuns, writable } from '../support/run.js';

function split(pieces, options?) {
  const { reasoning, text } = summaryOfRuns(through(script(say(...pieces)), extractThinking(options)));
  return [reasoning, text];
}

itIsPictured('extractThinking()', 'makes reasoning of what is between the tags', ({ play, expectRun }) => {
  const source = play('-"<thi"-"nk>Hmm</th"-"ink>Hi"-|');
  const expected = '   --     -~"Hmm"      -"Hi"    -|';
  expectRun(source.pipe(extractThinking())).toBe(expected);
});

it('gives the same wherever the text is split', () => {
  const text = 'a<b<think>x<y</think>c<think>z</think><th';
  for (let first = 0; first <= text.length; first++) {
    for (let second = first; second <= text.length; second++) {
      expect(split([text.slice(0, first), text.slice(first, second), text.slice(second)])).toEqual(['x<yz', 'a<bc<th']);
    }
  }
});

it('takes another tag, and a response that begins inside it', () => {
  expect(split(['Hm</r>Hi'], { tag: 'r', startsInside: true })).toEqual(['Hm', 'Hi']);
});

it('runs a tag that is never closed to the end of its part', () => {
  expect(split(['<think>Hm'])).toEqual(['Hm', '']);
});

it.each([
  ['<think>x</think>Hi', [], ['text-signatures']],
  ['Hi', ['c2ln'], []],
])('drops the signature only of a part that it changed: %s', (text, signatures, losses) => {
  const codes = [];
  const events = script(say(text), emit({ type: 'signature', of: 'text', id: 'part-1', signature: 'c2ln' }));
  const output = through(events, extractThinking({ onDiagnostic: ({ code }) => codes.push(code) }));
  expect(output.flatMap(({ signature }) => signature ?? [])).toEqual(signatures);
  expect(codes).toEqual(losses);
});

it('gives its parts ids that neither another tag nor a retry takes', () => {
  const twice = through(script(say('a<r>b</r>c<think>d</think>e')), extractThinking(), extractThinking({ tag: 'r' }));
  expectWellFormed(twice);
  const attempts = [script(say('<think>a</think>b'), fail()), script(say('<think>c</think>d'))];
  const { values } = marbles(({ flush }) => {
    const settled = settle(defer(() => attempts.shift()).pipe(retryRun(), extractThinking()));
    flush();
    return settled;
  });
  expectWellFormed(values);
});

it.each(writable)('says each thing once on a trip back to $id', (dialect) => {
  for (const [text, reasoning, answer, options] of [
    ['<think>Hm</think>Hi', 'Hm', 'Hi', {}],
    ['A<think>Hm</think>', 'Hm', 'A', {}],
    ['Hm</think>Hi', 'Hm', 'Hi', { startsInside: true }],
    ['Hm', 'Hm', '', { startsInside: true }],
  ]) {
    const events = through(decoded(dialect, script(dialect, say(text))), extractThinking(options));
    expect(summaryOf(dialect, encoded(dialect, events))).toMatchObject({ reasoning, text: answer });
  }
});

itHasManners(extractThinking);
itKeepsRunsWellFormed(() => extractThinking({ startsInside: true }));
