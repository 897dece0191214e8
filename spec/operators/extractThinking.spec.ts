import { expect, it } from 'vitest';
import { emit, say, script } from '../../hosts/testing/index.js';
import { extractThinking } from '../../operators/index.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { summaryOfRuns } from '../support/run.js';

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

itHasManners(extractThinking);
itKeepsRunsWellFormed(() => extractThinking({ startsInside: true }));
