import fc, { type Arbitrary } from 'fast-check';
import type { Content, Outcome, Usage } from '../../../lib/events/schema.js';
import type { Json } from '../../../lib/json.js';
import type { ScriptEvent } from '../script/actor.js';

/** A plan is the choices that make a run. Plans shrink well, where a list of events would stop being valid. */
export interface RunPlan {
  readonly inputs: readonly { readonly role: 'user' | 'system'; readonly content: Content[] }[];
  readonly steps: readonly StepPlan[];
  readonly ending: Outcome;
  /** What percentage of the run happens before a failure. */
  readonly reach: number;
}

type Generated<Source> = Source extends Arbitrary<infer Value> ? Value : never;
export type PartPlan = Generated<typeof part>;
export type CallPlan = Generated<ReturnType<typeof call>>;
export type StepPlan = Generated<ReturnType<typeof step>>;

function maybe<Value>(arbitrary: Arbitrary<Value>, oneIn = 2): Arbitrary<Value | undefined> {
  return fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
}
const rarely = (oneIn: number) => maybe(fc.constant(true), oneIn);
const few = <Value>(arbitrary: Arbitrary<Value>, maxLength: number) => fc.array(arbitrary, { maxLength, size: 'max' });
const shuffle = (oneIn: number) => maybe(few(fc.nat(), 20), oneIn);

// Short and repetitive on purpose: equal text in separate blocks must never be taken for a copy.
const piece = fc.constantFrom<string>(
  'OK',
  'OK',
  'a',
  'ab',
  ' ',
  '\n',
  '語',
  '\u2028',
  '\ud83d',
  '\ude00',
  '"',
  '__proto__',
);
const object = fc.constantFrom<Json>(
  {},
  { path: 'a.txt' },
  { deep: { list: [1, null, 'x'] } },
  JSON.parse('{"__proto__":{"a":1}}'),
);
const anyJson = fc.oneof(object, fc.constantFrom<Json>(3, 'text', null, [1, 2]));
const content = few(
  fc.oneof(
    piece.map((text): Content => ({ type: 'text', text })),
    fc.constant<Content>({ type: 'image', data: 'aGk=', mimeType: 'image/png' }),
  ),
  2,
);

const usage = fc
  .record({
    uncached: fc.nat(50),
    output: fc.nat(50),
    cacheRead: maybe(fc.nat(50)),
    cacheWrite: maybe(fc.nat(50)),
    costUsd: maybe(fc.constant(0.25)),
  })
  .map(
    ({ uncached, ...rest }): Usage => ({ input: uncached + (rest.cacheRead ?? 0) + (rest.cacheWrite ?? 0), ...rest }),
  );

const part = fc.record({
  kind: fc.constantFrom('text', 'text', 'reasoning'),
  deltas: few(piece, 3),
  signature: maybe(fc.constantFrom('c2ln', '+/=='), 3),
});

const aside = fc.constantFrom<ScriptEvent>(
  { type: 'notice', level: 'warn', text: 'Slow down.' },
  { type: 'plan', items: [{ text: 'Read', status: 'active' }] },
  { type: 'custom', name: 'milestone', data: { n: 1 } },
  { type: 'state', name: 'board', value: [1] },
  { type: 'source', url: 'https://example.com/' },
  { type: 'native', dialect: 'some-other-dialect', event: { type: 'ping' } },
);

function call(child: Arbitrary<RunPlan | undefined>) {
  const result = fc.record({
    status: fc.constantFrom('succeeded', 'succeeded', 'failed', 'denied', 'cancelled'),
    content,
    data: maybe(anyJson, 3),
    details: maybe(object, 3),
  });
  return fc.record({
    kind: fc.constant('call'),
    args: fc.oneof({ weight: 5, arbitrary: object }, { weight: 1, arbitrary: anyJson }),
    streamed: fc.boolean(),
    malformed: rarely(10),
    cut: rarely(15),
    server: rarely(10),
    signature: maybe(fc.constant('Y2FsbA=='), 4),
    approval: maybe(fc.constantFrom('allow', 'deny', 'unanswered'), 3),
    started: fc.boolean(),
    progress: few(fc.record({ text: piece, replace: rarely(5) }), 2),
    child,
    result: fc.option(result, { nil: undefined }),
  });
}

function step(child: Arbitrary<RunPlan | undefined>) {
  return fc.record({
    input: maybe(content, 8),
    blocks: few(fc.oneof(part, call(child)), 4),
    shuffle: shuffle(3),
    usage: maybe(usage),
    usageAt: fc.constantFrom('first', 'response', 'response', 'tools', 'after'),
    stop: maybe(fc.constantFrom('end', 'tool-use', 'length', 'refusal', 'pause', 'error')),
    aside: maybe(aside, 4),
  });
}

/** The plan of a run with sub-agents to `levels` below it. */
export function runPlan(levels = 2): Arbitrary<RunPlan> {
  return fc.record({
    inputs: few(fc.record({ role: fc.constantFrom('user', 'user', 'user', 'system'), content }), 2),
    steps: few(step(levels > 0 ? maybe(runPlan(levels - 1), 5) : fc.constant(undefined)), 3),
    ending: fc.constantFrom('completed', 'completed', 'completed', 'error', 'aborted', 'truncated'),
    reach: fc.integer({ min: 0, max: 140 }),
  });
}

/** Up to three runs. With a `shuffle`, they are those of several agents at once. */
export function conversationPlan(): Arbitrary<{ runs: RunPlan[]; shuffle: number[] | undefined }> {
  return fc.record({ runs: fc.array(runPlan(), { minLength: 1, maxLength: 3 }), shuffle: shuffle(4) });
}
