import { JSONParser } from '@streamparser/json';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { JsonPreview } from '../../lib/text/jsonPreview.js';
import { JsonReader } from '../../lib/text/jsonReader.js';
import { seeded } from '../support/arbitraries.js';

const escapedAll = (text) =>
  text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const documents = fc
  .tuple(fc.jsonValue({ stringUnit: 'grapheme' }), fc.constantFrom(0, 1, '\t'), fc.boolean())
  .map(([value, indent, escapes]) => (escapes ? escapedAll : String)(JSON.stringify({ value }, null, indent)));

const pieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
const sizes = fc.integer({ min: 1, max: 12 });

function previews(fragments) {
  const preview = new JsonPreview();
  return fragments.map((fragment) => {
    preview.add(fragment);
    preview.catchUp();
    return preview.value;
  });
}

it('holds every value that @streamparser/json has finished, at each point of a text', () =>
  fc.assert(
    fc.property(documents, sizes, (text, size) => {
      const fragments = pieces(text, size);
      const ours = previews(fragments);
      const theirs = new JSONParser();
      for (const [position, fragment] of fragments.entries()) {
        theirs.onValue = ({ value, key, stack }) => {
          const path = stack.length === 0 ? [] : [...stack.slice(1).map((level) => level.key), key];
          expect(JSON.stringify(path.reduce((owner, name) => owner[name], ours[position]))).toBe(JSON.stringify(value));
        };
        theirs.write(fragment);
      }
      expect(JSON.stringify(ours.at(-1))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    seeded(500),
  ));

it('shows a string as far as it has come, in whole characters', () =>
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.boolean(), sizes, (string, escapes, size) => {
      for (const shown of previews(pieces((escapes ? escapedAll : String)(JSON.stringify(string)), size))) {
        expect([string.startsWith(shown), shown.isWellFormed()]).toEqual([true, true]);
      }
    }),
    seeded(300),
  ));

it('takes a damaged text for a whole value only if JSON.parse does', () => {
  const damage = fc.constantFrom('', ...'{}[]",:\\ \n0-.eu');
  fc.assert(
    fc.property(documents, fc.nat(), fc.nat(1), damage, sizes, (sound, at, removed, added, size) => {
      const text = `${sound.slice(0, at % sound.length)}${added}${sound.slice((at % sound.length) + removed)} `;
      const attempt = (parse) => {
        try {
          return JSON.stringify(parse());
        } catch {
          return undefined;
        }
      };
      const ours = attempt(() => {
        const reader = new JsonReader();
        for (const piece of pieces(text, size)) reader.read(piece);
        return reader.levels.length === 0 ? reader.innermost : undefined;
      });
      expect(ours).toBe(attempt(() => JSON.parse(text)));
    }),
    seeded(2000),
  );
});

it.each([
  ['{"a":', {}],
  ['{"a":-', {}],
  ['{"a":1.', { a: 1 }],
  ['{"a":[tr', { a: [] }],
  ['{"a":[null', { a: [null] }],
  ['{"a":1,"b', { a: 1 }],
  ['{"a":"x\\u00', { a: 'x' }],
  ['{"a":"x\\\\', { a: 'x\\' }],
])('previews %s as %j', (text, expected) => expect(previews([text])).toEqual([expected]));

it('stops at endless nesting or an endless number, and keeps what it had', () => {
  const [deep] = previews([`{"a":1,"b":${'['.repeat(100_000)}`]);
  expect(JSON.stringify(deep)).toHaveLength('{"a":1,"b":}'.length + 2 * 999);
  expect(previews(['{"a":1,"b":', '1'.repeat(100_000)]).at(-1)).toEqual({ a: 1 });
});
