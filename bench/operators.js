// Every operator, on one run of 1,000 and of 100,000 deltas.
import { readEvents } from 'agent-rx';
import { inbrowserModel, inbrowserSession, inbrowserStrategy } from 'agent-rx/dialects';
import * as op from 'agent-rx/operators';
import { call, callInput, result, say, script, subagent, think, usage, user } from 'agent-rx/testing';
import { from, mergeAll, pipe } from 'rxjs';
import { compare, machine, table } from './measure.js';

const [small, large] = [1000, 100_000];
const words = ['The ', 'quick ', 'brown ', 'fox', ', ', 'a ', 'jumps ', 'over', '.\n'];
const many = (move, count) => Array.from({ length: count }, (_, index) => move(words[index % words.length]));

/** Of the deltas, a tenth each are reasoning, arguments and a sub-agent's. */
function moves(count) {
  const fragments = ['{"text":"', ...many((word) => word.trim(), count / 10), '"}'];
  return [
    user('Go'),
    ...many(think, count / 10),
    ...fragments.map((fragment) => callInput('write', fragment)),
    call('write'),
    ...many((word) => subagent('scout', say(word)), count / 10),
    result('ok'),
    ...many(say, count * 0.7),
    usage(10, count),
  ];
}

const runEvents = (count) => script(...moves(count));
const inDialect = (dialect) => (count) => script(dialect, ...moves(count));
function recorded(count) {
  const [lines, records] = [[], []];
  from(runEvents(count))
    .pipe(op.record((line) => lines.push(line)))
    .subscribe();
  readEvents(lines.join('')).subscribe((record) => records.push(record));
  return records;
}

const cases = {
  ofType: [() => op.ofType('text.*')],
  textDeltas: [op.textDeltas],
  completedMessages: [op.completedMessages],
  toolCalls: [op.toolCalls],
  splitRuns: [() => pipe(op.splitRuns(), mergeAll())],
  dropSubagents: [op.dropSubagents],
  selectSubagents: [op.selectSubagents],
  withDepth: [op.withDepth],
  toTranscript: [op.toTranscript],
  partialArgs: [op.partialArgs],
  runningUsage: [op.runningUsage],
  summarize: [op.summarize],
  mergeDeltas: [op.mergeDeltas],
  smoothWords: [() => op.smoothWords({ ms: 0 })],
  dropReasoning: [op.dropReasoning],
  extractThinking: [op.extractThinking],
  redact: [() => op.redact(['fox, a secret', { pattern: /sk-\w{20}/, maxLength: 23 }])],
  endOnStall: [() => op.endOnStall(60_000)],
  endOverBudget: [() => op.endOverBudget({ tokens: 1e9 })],
  retryRun: [op.retryRun],
  shareRun: [op.shareRun],
  record: [() => op.record(() => {})],
  replay: [() => op.replay({ speed: Infinity }), recorded],
  check: [() => op.check(inbrowserSession), inDialect(inbrowserSession)],
  modelToStrategy: [op.modelToStrategy, inDialect(inbrowserModel)],
  strategyToSession: [op.strategyToSession, inDialect(inbrowserStrategy)],
};

const rows = Object.entries(cases).map(([name, [operator, input = runEvents]]) => {
  const jobs = [small, large].map((count) => {
    const events = input(count);
    function run() {
      let [values, completed] = [0, false];
      from(events)
        .pipe(operator())
        .subscribe({ next: () => values++, complete: () => (completed = true) });
      if (!completed || values === 0) throw new Error(`${name} gave nothing, or did not complete.`);
    }
    return [run, large / count];
  });
  const [few, lots] = compare(jobs).map((time, position) => (time * 1e6) / [small, large][position]);
  return [name, few.toFixed(0), lots.toFixed(0), (lots / few).toFixed(2)];
});

console.log(`Nanoseconds of CPU for each delta. ${machine()}.\n`);
console.log(table(['Operator', '1,000 deltas', '100,000 deltas', 'Ratio (1 is linear)'], rows));
