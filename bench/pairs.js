// Every pair of dialects, objects in and objects out, against parsing and serialising as many small events.
import { dialects } from 'agent-rx/dialects';
import { decode, encode, summarize, translate } from 'agent-rx/operators';
import { from, toArray } from 'rxjs';
import { compare, machine, table } from './measure.js';

const [small, large] = [10_000, 100_000];
const words = ['The ', 'quick ', 'brown ', 'fox', ', ', 'a ', 'jumps ', 'over', '.\n'];
const deltas = (count) => Array.from({ length: count }, (_, index) => words[index % words.length]);

function last(source) {
  let value;
  source.subscribe((next) => {
    value = next;
  });
  return value;
}

/** One answer of `count` deltas, in a dialect. The events are objects of their own, as a framework would emit them. */
function streamOf(dialect, count) {
  const model = [
    ...deltas(count).map((text) => ({ kind: 'text', text })),
    { kind: 'usage', usage: { promptTokens: 10, outputTokens: count } },
  ];
  return last(from(model).pipe(decode(dialects['inbrowser-model']), encode(dialect), toArray()));
}

function verify(source, target, events) {
  const { text, outcome } = last(from(events).pipe(translate(source, target), decode(target), summarize()));
  if (outcome !== 'completed' || text !== deltas(large).join(''))
    throw new Error(`${source.id} to ${target.id} is wrong.`);
}

const lines = deltas(large).map((delta) => JSON.stringify({ type: 'text_delta', index: 0, delta }));
function floor() {
  for (const line of lines) JSON.stringify(JSON.parse(line));
}

const all = Object.values(dialects);
const targets = all.filter((dialect) => 'encoder' in dialect);
const sources = targets.filter(({ id }) => process.argv.length < 3 || process.argv.includes(id));
const run = (source, target, events) => () => last(from(events).pipe(translate(source, target)));

// Every pair runs before any is timed, as in a process that serves them all.
for (const source of targets) for (const target of targets) run(source, target, streamOf(source, 2_000))();

const results = sources.map((source) => {
  const [short, long] = [streamOf(source, small), streamOf(source, large)];
  return targets.map((target) => {
    verify(source, target, long);
    const [base, ten, hundred] = compare([
      [floor, 1],
      [run(source, target, short), large / small],
      [run(source, target, long), 1],
    ]);
    return { cost: hundred / base, growth: hundred / ten };
  });
});

const header = ['from \\ to', ...targets.map(({ id }) => id)];
const grid = (key, digits) =>
  results.map((row, at) => [sources[at].id, ...row.map((cell) => cell[key].toFixed(digits))]);
const worst = (key) => Math.max(...results.flat().map((cell) => cell[key]));
console.log(`${machine()}\n`);
console.log(`CPU time of 100,000 deltas ÷ JSON.parse + JSON.stringify of as many small events (target: at most 1)\n`);
console.log(`${table(header, grid('cost', 2))}\n\nWorst: ${worst('cost').toFixed(2)}\n`);
console.log(`CPU time of 100,000 deltas ÷ that of 10,000 (target: at most 12)\n`);
console.log(`${table(header, grid('growth', 1))}\n\nWorst: ${worst('growth').toFixed(1)}`);
