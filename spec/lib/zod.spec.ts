// What the library counts on in zod.
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { from } from 'rxjs';
import { afterEach, expect, it, vi } from 'vitest';
import * as z from 'zod/mini';
import { inbrowserModel } from '../../lib/dialects/index.js';
import { createBus } from '../../lib/index.js';
import { defineDialect } from '../../lib/kit.js';
import { decode } from '../../operators/index.js';
import { conversation, search } from '../support/arbitraries.js';
import { describeEachRecording } from '../support/corpus.js';
import { dice, withBadField } from '../support/mutate.js';
import { encoded, settle, summaryOf, writable } from '../support/run.js';

const compiled = new Map();

/** A schema is compiled after some hundreds of events, and no verdict may change then. */
function expectOneVerdict(dialect, events) {
  const schema = dialect.readSchema ?? dialect.schema;
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema, { strict: true }));
  const roll = dice(search.seed);
  const samples = events.flatMap((event) => [event, ...Array.from({ length: 6 }, () => withBadField(event, roll))]);
  const differing = samples.filter((event) => z.validate(schema, event) !== z.validate(compiled.get(schema), event));
  expect(differing).toEqual([]);
}

const tokens = (schema) =>
  defineDialect({
    id: 'tokens',
    description: 'Tokens',
    schema,
    decoder: (lane) => ({ on: { token: ({ text }) => lane.run.parts.say('text', text) } }),
  });
const many = Array(1200).fill({ type: 'token', text: 'a' });
const errorOf = (dialect, events) => settle(from(events).pipe(decode(dialect))).error;

afterEach(() => {
  vi.unstubAllGlobals();
  z.config({ customError: undefined });
});

it.each(writable.map((dialect) => [dialect.id, dialect]))('judges %s alike, compiled or not', (_, dialect) => {
  const runs = fc.sample(conversation, { seed: search.seed, numRuns: 15 });
  expectOneVerdict(
    dialect,
    runs.flatMap((run) => encoded(dialect, run)),
  );
});

describeEachRecording(({ dialect, events }) => {
  it('is judged alike, compiled or not', () => expectOneVerdict(dialect, events));
});

it('still checks every event where code cannot be generated, as under a strict CSP', () => {
  const dialect = tokens(z.discriminatedUnion('type', [z.object({ type: z.literal('token'), text: z.string() })]));
  const refuse = vi.fn(function Refusing() {
    throw new EvalError('Code generation is disallowed');
  });
  vi.stubGlobal('Function', refuse);
  const error = errorOf(dialect, [...many, { type: 'token', text: 1 }]);
  vi.unstubAllGlobals();
  expect(refuse).toHaveBeenCalled();
  expect(error).toMatchObject({ name: 'DecodeError', index: many.length, field: 'text' });
});

it('takes the schemas of classic zod, from another copy of the package', () => {
  const other = createRequire(import.meta.url)('zod');
  const token = other.object({ type: other.literal('token'), text: other.string().min(1) });
  const dialect = tokens(other.discriminatedUnion('type', [token]));
  expect(summaryOf(dialect, many).text).toHaveLength(many.length);
  expect(errorOf(dialect, [...many, { type: 'token', text: '' }])).toMatchObject({ field: 'text' });

  const bus = createBus({ namespaces: { app: { token } } });
  expect(() => bus.emit('app.token', { type: 'token', text: '' })).toThrow('text');
});

it("leaves a frozen event as it is, and applies none of a schema's defaults", () => {
  const heard = [];
  const bus = createBus({ namespaces: { app: { note: z.object({ level: z._default(z.string(), 'info') }) } } });
  bus.on('app.note').subscribe(({ payload }) => heard.push(payload));
  bus.emit('app.note', Object.freeze({ novel: 1 }));
  expect(heard).toEqual([{ novel: 1 }]);
});

it("words its errors itself, whatever the application's own messages are", () => {
  z.config({ customError: () => 'Ungültig' });
  expect(errorOf(inbrowserModel, [{ kind: 'text', text: 1 }]).message).toContain('expected string');
});
