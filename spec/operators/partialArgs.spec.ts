import fc from 'fast-check';
import { map } from 'rxjs';
import { expect, it } from 'vitest';
import { call, callInput, script } from '../../hosts/testing/index.js';
import { partialArgs } from '../../operators/index.js';
import { seeded } from '../support/arbitraries.js';
import { itHasManners, itIsPictured, through } from '../support/operators.js';

const previews = (...fragments) =>
  through(script(callInput('write', ...fragments), call('write')), partialArgs()).map(({ partial }) => partial);

itIsPictured('partialArgs()', 'previews the arguments after each delta', ({ play, expectObservable }) => {
  const moves = { a: callInput('read', '{"path":"/t'), b: callInput('read', 'mp"}') };
  const source = play('-a-b-[call:read]-|', moves);
  const values = { a: { path: '/t' }, b: { path: '/tmp' } };
  expectObservable(
    source.pipe(
      partialArgs(),
      map(({ partial }) => partial),
    ),
  ).toBe('-a-b---|', values);
});

it('ends with what JSON.parse gives, however the text is split, and changes no preview afterwards', () =>
  fc.assert(
    fc.property(
      fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'grapheme' })),
      fc.integer({ min: 1, max: 9 }),
      (value, size) => {
        const text = JSON.stringify(value);
        const events = script(callInput('write', ...text.match(new RegExp(`[^]{1,${size}}`, 'g'))), call('write'));
        const seen = through(
          events,
          partialArgs(),
          map(({ partial }) => [partial, JSON.stringify(partial)]),
        );
        for (const [partial, then] of seen) expect(JSON.stringify(partial)).toBe(then);
        expect(seen.at(-1)[1]).toBe(text);
      },
    ),
    seeded(300),
  ));

it('keeps the last good preview of text that is not JSON', () => {
  expect(previews('{"a":1,', '"re":"\\d', '"}').at(-1)).toMatchObject({ a: 1 });
});

it('takes __proto__ for an ordinary key', () => {
  const partial = previews('{"__proto__":{"a"', ':"x', 'y"}}').at(-1);
  expect(Object.keys(partial)).toEqual(['__proto__']);
  expect(partial.a).toBeUndefined();
});

it('keeps a long string current after every delta', () => {
  const lengths = previews('{"text":"', ...Array(20_000).fill('sixteen letters ')).map(({ text }) => text.length);
  expect(lengths).toEqual(lengths.map((_, position) => 16 * position));
});

it('lets a large value lag only a little, and catches up at its end', () => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id }));
  const all = previews(...JSON.stringify({ rows }).match(/.{1,16}/g));
  expect(all.at(-1)).toEqual({ rows });
  expect(all[all.length >> 1].rows.length).toBeGreaterThan(2450);
});

itHasManners(partialArgs);
