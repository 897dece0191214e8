import fc from 'fast-check';
import { Lifecycle } from '../../lib/events/lifecycle.js';
import { defaultLimits } from '../../lib/limits.js';

const maybe = (arbitrary, oneIn = 2) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const rarely = (oneIn) => maybe(fc.constant(true), oneIn);
const few = (arbitrary, maxLength) => fc.array(arbitrary, { maxLength, size: 'max' });

// Short and repetitive on purpose: equal text in separate blocks must never be taken for a copy.
const piece = fc.constantFrom('OK', 'OK', 'a', 'ab', ' ', '\n', '語', '\u2028', '\ud83d', '\ude00', '"', '__proto__');
const object = fc.constantFrom(
  {},
  { path: 'a.txt' },
  { deep: { list: [1, null, 'x'] } },
  JSON.parse('{"__proto__":{"a":1}}'),
);
const anyJson = fc.oneof(object, fc.constantFrom(3, 'text', null, [1, 2]));
const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };
const content = few(
  fc.oneof(
    piece.map((text) => ({ type: 'text', text })),
    fc.constant(image),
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
  .map(({ uncached, ...rest }) => ({ input: uncached + (rest.cacheRead ?? 0) + (rest.cacheWrite ?? 0), ...rest }));

const part = fc.record({
  kind: fc.constantFrom('text', 'text', 'reasoning'),
  deltas: few(piece, 3),
  signature: maybe(fc.constantFrom('c2ln', '+/=='), 3),
});

const aside = fc.constantFrom(
  { type: 'notice', level: 'warn', text: 'Slow down.' },
  { type: 'plan', items: [{ text: 'Read', status: 'active' }] },
  { type: 'custom', name: 'milestone', data: { n: 1 } },
  { type: 'state', name: 'board', value: [1] },
  { type: 'source', url: 'https://example.com/' },
  { type: 'native', dialect: 'acme', event: { type: 'ping' } },
);

const runOfDepth = fc.memo((depth) => {
  const call = fc.record({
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
    child: depth > 1 ? maybe(runOfDepth(depth - 1), 5) : fc.constant(undefined),
    result: fc.option(
      fc.record({
        status: fc.constantFrom('succeeded', 'succeeded', 'failed', 'denied', 'cancelled'),
        content,
        data: maybe(anyJson, 3),
        details: maybe(object, 3),
      }),
      { nil: undefined },
    ),
  });
  const step = fc.record({
    input: maybe(content, 8),
    blocks: few(fc.oneof(part, call), 4),
    shuffle: maybe(few(fc.nat(), 20), 3),
    usage: maybe(usage),
    usageAt: fc.constantFrom('first', 'response', 'response', 'tools', 'after'),
    stop: maybe(fc.constantFrom('end', 'tool-use', 'length', 'refusal', 'pause', 'error')),
    aside: maybe(aside, 4),
  });
  return fc.record({
    inputs: few(fc.record({ role: fc.constantFrom('user', 'user', 'user', 'system'), content }), 2),
    steps: few(step, 3),
    ending: fc.constantFrom('completed', 'completed', 'completed', 'error', 'aborted', 'truncated'),
    /** How much of the run happens before a failure. */
    reach: fc.integer({ min: 0, max: 140 }),
  });
});

/** Merges sequences, keeping the order within each. With no choices, they follow one another. */
function interleave(sequences, choices = []) {
  const left = sequences.map((sequence) => [...sequence]).filter((sequence) => sequence.length > 0);
  const merged = [];
  while (left.length > 0) {
    const turn = choices.length > 0 ? choices[merged.length % choices.length] % left.length : 0;
    merged.push(left[turn].shift());
    if (left[turn].length === 0) left.splice(turn, 1);
  }
  return merged;
}

function blockEvents(block, id) {
  const { kind, signature } = block;
  if (kind !== 'call') {
    const deltas = block.deltas.map((text) => ({ type: `${kind}.delta`, id, text }));
    const signed = signature ? [{ type: 'signature', of: kind, id, signature }] : [];
    return [{ type: `${kind}.start`, id }, ...deltas, ...signed, { type: `${kind}.end`, id }];
  }
  const { args, server } = block;
  const malformed = block.malformed && '{"re":"\\d"}';
  const text = malformed ?? JSON.stringify(args);
  const fragments = [text.slice(0, 4), text.slice(4)].map((fragment) => ({
    type: 'tool.input.delta',
    id,
    text: fragment,
  }));
  const streamed = block.streamed ? [{ type: 'tool.input.start', id, name: 'tool', server }, ...fragments] : [];
  if (block.streamed && block.cut) return [...streamed, { type: 'tool.input.cut', id }];
  return [...streamed, { type: 'tool.call', id, name: 'tool', args, signature, malformed, server }];
}

function toolEvents({ streamed, cut, approval, started, progress, child, result }, id, run) {
  if (streamed && cut) return result ? [{ type: 'tool.result', id, status: 'failed', content: [] }] : [];
  const ask = approval ? [{ type: 'approval.request', id: `ask-${id}`, call: id }] : [];
  if (approval === 'unanswered') return ask;
  if (approval) ask.push({ type: 'approval.decision', id: `ask-${id}`, call: id, verdict: approval });
  if (approval === 'deny') return [...ask, { type: 'tool.result', id, status: 'denied', content: [] }];
  return [
    ...ask,
    ...(started ? [{ type: 'tool.start', id }] : []),
    ...progress.map((update) => ({ type: 'tool.progress', id, ...update })),
    ...(child ? runEvents(child, `${id}-child`, { parent: { run, call: id } }) : []),
    ...(result ? [{ type: 'tool.result', id, ...result }] : []),
  ];
}

function stepEvents(step, name, run) {
  const spent = (at) => (step.usage && step.usageAt === at ? [{ type: 'usage', usage: step.usage }] : []);
  const blocks = step.blocks.map((block, index) => ({ block, id: `${name}-${index}` }));
  const calls = blocks.filter(({ block }) => block.kind === 'call');
  const tools = (server) =>
    calls.filter(({ block }) => block.server === server).map(({ block, id }) => toolEvents(block, id, run));
  const failed = step.stop === 'error';
  return [
    ...(step.input ? [{ type: 'input', role: 'user', content: step.input }] : []),
    { type: 'step.start', model: 'model-1' },
    ...spent('first'),
    ...interleave(
      blocks.map(({ block, id }) => blockEvents(block, id)),
      step.shuffle,
    ),
    ...tools(true).flat(),
    ...spent('response'),
    {
      type: 'response.end',
      stop: !failed && calls.some(({ block }) => block.streamed && block.cut) ? 'length' : step.stop,
      error: failed ? { message: 'Overloaded' } : undefined,
    },
    ...(failed ? [] : interleave(tools(undefined), step.shuffle)),
    ...(step.aside ? [step.aside] : []),
    ...spent('tools'),
    { type: 'step.end', abandoned: failed || undefined },
    ...spent('after'),
  ];
}

function runEvents({ inputs, steps, ending, reach }, run, start) {
  const body = [
    ...inputs.map((input) => ({ type: 'input', ...input })),
    ...steps.flatMap((step, index) => stepEvents(step, `${run}-${index}`, run)),
  ];
  const reached = ending === 'completed' ? body : body.slice(0, Math.floor((body.length * reach) / 100));
  const end = {
    type: 'run.end',
    outcome: ending,
    error: ending === 'error' ? { message: 'Quota', code: 'auth' } : undefined,
  };
  return [{ type: 'run.start', ...start }, ...reached, end].map((event) => ({ run, ...event }));
}

/** Closes whatever the failures left open. */
function wellFormed(events) {
  const closed = [];
  const report = { lose() {}, repair() {} };
  const lifecycle = new Lifecycle({ report, limits: defaultLimits, sinkFor: () => (event) => closed.push(event) });
  for (const event of JSON.parse(JSON.stringify(events))) lifecycle.push(event);
  return closed;
}

/** The run events of one run, with sub-agents to two levels. */
export const singleRun = runOfDepth(3).map((run) => wellFormed(runEvents(run, 'r0', {})));

/** The run events of up to three runs: those of one agent in turn, or of several at once. */
export const conversation = fc
  .record({ runs: fc.array(runOfDepth(3), { minLength: 1, maxLength: 3 }), shuffle: maybe(few(fc.nat(), 20), 4) })
  .map(({ runs, shuffle }) => {
    const start = (index) => ({ session: 'session-1', agent: shuffle && `agent-${index}` });
    return wellFormed(
      interleave(
        runs.map((run, index) => runEvents(run, `r${index}`, start(index))),
        shuffle,
      ),
    );
  });

/** Edits that drop, repeat and swap the events of a stream. */
export const damage = fc
  .array(fc.tuple(fc.constantFrom('drop', 'repeat', 'swap'), fc.nat(), fc.nat(6)), { minLength: 1, maxLength: 4 })
  .map((edits) => (events) => {
    const damaged = [...events];
    for (const [edit, where, distance] of edits) {
      if (damaged.length < 2) break;
      const [at, other] = [where % damaged.length, (where + distance) % damaged.length];
      if (edit === 'drop') damaged.splice(at, 1);
      else if (edit === 'repeat') damaged.splice(other, 0, damaged[at]);
      else [damaged[at], damaged[other]] = [damaged[other], damaged[at]];
    }
    return damaged;
  });

/** The seed and the number of cases. Set `AGENT_RX_SEED` and `AGENT_RX_RUNS` to search further. */
export const seeded = (numRuns) => ({
  seed: Number(process.env.AGENT_RX_SEED ?? 20270102),
  numRuns: numRuns * Number(process.env.AGENT_RX_RUNS ?? 1),
});
