import type { Capability } from '../../lib/index.js';

const words = (text) => [{ type: 'text', text }];
const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };
const prompt = (content, role = 'user') => ({ type: 'input', role, content });
const usage = (more?) => ({ type: 'usage', usage: { input: 30, output: 7, ...more } });

const part = (kind, text, signature?) => [
  { type: `${kind}.start`, id: text },
  { type: `${kind}.delta`, id: text, text },
  ...(signature ? [{ type: 'signature', of: kind, id: text, signature }] : []),
  { type: `${kind}.end`, id: text },
];

function step(content, { start = {}, response = {}, tools = [], end = {} } = {}) {
  const closing = [{ type: 'response.end', stop: 'end', ...response }, ...tools, { type: 'step.end', ...end }];
  return [{ type: 'step.start', ...start }, ...content, ...closing];
}
const reply = (text = 'Done.', details?) => step(part('text', text), details);

function run(body, { id = 'run', start = {}, end = {} } = {}) {
  const events = [{ type: 'run.start', ...start }, ...body, { type: 'run.end', outcome: 'completed', ...end }];
  return events.map((event) => ({ run: id, ...event }));
}

const call = (more?) => ({ type: 'tool.call', id: 'c', name: 'look', args: { at: 'sea' }, ...more });
const result = (more?) => ({ type: 'tool.result', id: 'c', status: 'succeeded', content: words('calm'), ...more });
const started = { type: 'tool.start', id: 'c' };
const using = (requested, ...tools) =>
  run([...step([requested], { response: { stop: 'tool-use' }, tools }), ...reply()]);
const asking = { type: 'approval.request', id: 'c', call: 'c' };
const aside = (event) => run(step(part('text', 'Done.'), { tools: [event] }));
const overloaded = { message: 'Overloaded', code: 'auth' };
const failing = (...content) =>
  run(step(content, { response: { stop: 'error', error: overloaded } }), {
    end: { outcome: 'error', error: overloaded },
  });
const opening = { type: 'tool.input.start', id: 'c', name: 'look' };
const [first, second] = ['one', 'two'].map((id) => run(reply(id), { id, start: { agent: id } }));

const count = (events, test) => events.filter(test).length;
const has =
  (type, test = (_event) => true) =>
  (events) =>
    events.some((event) => event.type === type && test(event));
const anywhere = (test) => (events) => events.some(test);
const says = (text) => (event) => event.content.some((block) => block.text === text);
const showsImage = (event) => event.content.some((block) => block.data === image.data);
const signed = anywhere(({ signature }) => signature === 'c2ln');

/** For each capability: run events that need it, and what shows that it has survived a trip through a dialect. */
export const probes: Record<Capability, [events: object[], survived: (events: object[]) => boolean]> = {
  reasoning: [run(step(part('reasoning', 'Hm.'))), has('reasoning.delta')],
  'reasoning-signatures': [run(step(part('reasoning', 'Hm.', 'c2ln'))), signed],
  'text-signatures': [run(step(part('text', 'Hi.', 'c2ln'))), signed],
  'call-signatures': [using(call({ signature: 'c2ln' }), result()), signed],
  'tool-calls': [using(call(), result()), has('tool.call', ({ args }) => args.at === 'sea')],
  'cut-calls': [
    run(
      step([opening, { type: 'tool.input.delta', id: 'c', text: '{"a' }, { type: 'tool.input.cut', id: 'c' }], {
        response: { stop: 'length' },
      }),
    ),
    has('tool.input.cut'),
  ],
  'repaired-arguments': [
    using(call({ malformed: "{at:'sea'}" }), result()),
    has('tool.call', ({ args, malformed }) => args.at === 'sea' && malformed !== undefined),
  ],
  'any-arguments': [using(call({ args: [1, 2] }), result()), has('tool.call', ({ args }) => Array.isArray(args))],
  'edited-arguments': [
    using(call(), { ...started, args: { at: 'sky' } }, result()),
    (events) =>
      has('tool.call', ({ args }) => args.at === 'sea')(events) && events.some(({ args }) => args?.at === 'sky'),
  ],
  'server-calls': [using(call({ server: true }), result()), has('tool.call', ({ server }) => server)],
  'tool-results': [using(call(), result()), has('tool.result', says('calm'))],
  'tool-progress': [
    using(call(), started, { type: 'tool.progress', id: 'c', text: 'half' }, result()),
    has('tool.progress', ({ text }) => text === 'half'),
  ],
  'tool-images': [using(call(), result({ content: [image] })), has('tool.result', showsImage)],
  'tool-details': [
    using(call(), result({ data: { waves: 0 }, details: { ms: 5 } })),
    has('tool.result', ({ data, details }) => data?.waves === 0 && details?.ms === 5),
  ],
  'approval-requests': [
    run(step([call()], { response: { stop: 'tool-use' }, tools: [asking] })),
    has('approval.request'),
  ],
  'approval-decisions': [
    using(call(), asking, { ...asking, type: 'approval.decision', verdict: 'allow' }, started, result()),
    has('approval.decision', ({ verdict, implied }) => verdict === 'allow' && !implied),
  ],
  prompts: [run([prompt(words('Hi')), ...reply()]), has('input', says('Hi'))],
  'prompt-images': [run([prompt([...words('Hi'), image]), ...reply()]), has('input', showsImage)],
  'later-inputs': [
    run([prompt(words('Hi')), ...reply('Yes?'), prompt(words('More')), ...reply()]),
    (events) => count(events, ({ type }) => type === 'run.start') === 1 && has('input', says('More'))(events),
  ],
  'system-messages': [
    run([prompt(words('Be brief'), 'system'), prompt(words('Hi')), ...reply()]),
    has('input', ({ role }) => role === 'system'),
  ],
  'queued-inputs': [
    [...run(reply()), { ...prompt(words('Later')), id: 'waiting' }],
    has('input', (event) => event.run === undefined && says('Later')(event)),
  ],
  'stop-reasons': [
    run(reply('Do', { response: { stop: 'length' } })),
    has('response.end', ({ stop }) => stop === 'length'),
  ],
  'raw-stop-reasons': [
    run(reply('Done.', { response: { rawStop: 'stop_sequence' } })),
    has('response.end', ({ rawStop }) => rawStop === 'stop_sequence'),
  ],
  'abandoned-attempts': [
    run([
      ...reply('Do', { response: { stop: 'error', error: { message: 'Busy' } }, end: { abandoned: true } }),
      ...reply(),
    ]),
    has('step.end', ({ abandoned }) => abandoned),
  ],
  // makaio gives the category only in its third report of an ending, when the run has been ended by the first.
  'error-codes': [failing(), (events) => JSON.stringify(events).includes('"auth"')],
  usage: [run(step([usage()])), has('usage', ({ usage }) => usage.input === 30)],
  'failed-usage': [failing(usage()), has('usage', ({ usage }) => usage.input === 30)],
  'cache-writes': [run(step([usage({ cacheWrite: 20 })])), has('usage', ({ usage }) => usage.cacheWrite === 20)],
  cost: [run(step([usage({ costUsd: 0.25 })])), has('usage', ({ usage }) => usage.costUsd === 0.25)],
  'model-names': [run(step([usage()], { start: { model: 'tern-1' } })), anywhere(({ model }) => model === 'tern-1')],
  'provider-names': [
    run(step([usage()], { start: { provider: 'acme' } })),
    anywhere(({ provider }) => provider === 'acme'),
  ],
  'session-ids': [run(reply(), { start: { session: 's-1' } }), has('run.start', ({ session }) => session === 's-1')],
  timestamps: [run(reply()).map((event) => ({ ...event, at: 86_400_000 })), anywhere(({ at }) => at === 86_400_000)],
  subagents: [
    using(
      call(),
      started,
      ...run(reply('Below.'), { id: 'child', start: { parent: { run: 'run', call: 'c' } } }),
      result(),
    ),
    has('run.start', ({ parent }) => parent),
  ],
  'concurrent-runs': [
    first.flatMap((event, position) => [event, second[position]]),
    (events) =>
      count(
        events.slice(
          0,
          events.findIndex(({ type }) => type === 'run.end'),
        ),
        ({ type }) => type === 'run.start',
      ) === 2,
  ],
  'run-boundaries': [[...first, ...second], (events) => count(events, ({ type }) => type === 'run.start') === 2],
  plans: [aside({ type: 'plan', items: [{ text: 'Read', status: 'active' }] }), has('plan')],
  sources: [aside({ type: 'source', url: 'https://example.com/' }), has('source')],
  files: [aside({ type: 'file', url: 'https://example.com/a.png', mimeType: 'image/png' }), has('file')],
  states: [aside({ type: 'state', name: 'board', value: [1] }), has('state', ({ name }) => name === 'board')],
  notices: [aside({ type: 'notice', level: 'warn', text: 'Slow down.' }), has('notice')],
  'custom-events': [aside({ type: 'custom', name: 'milestone', data: 1 }), has('custom')],
};
