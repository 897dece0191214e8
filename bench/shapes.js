// Runs of other shapes than one long answer. Each gives the moves of about `count` run events.
import { call, callInput, end, result, say, script, subagent, usage, user } from 'agent-rx/testing';

const times = (count, make) => Array.from({ length: Math.ceil(count) }, (_, index) => make(index)).flat();
const words = (count, list = ['The ', 'quick ', 'brown ', 'fox', '.\n']) =>
  times(count, (index) => say(list[index % list.length]));
const turns = (count, length) =>
  times(count, (turn) => [user(`Question ${turn}`), ...words(length), usage(9, length), end()]);
const nested = (depth, moves) => (depth === 0 ? moves : [subagent(`level${depth}`, ...nested(depth - 1, moves))]);

const moves = {
  text: (count) => words(count),
  'CJK text': (count) => words(count, ['今日は', '良い', '天気', 'ですね。', '👋']),
  'many turns': (count) => turns(count / 20, 11),
  'after 500 messages': (count) => [...turns(250, 1), ...words(count)],
  'small tool calls': (count) => times(count / 6, (line) => [call('read', { line }), result('ok')]),
  '50 parallel calls': (count) =>
    times(count / 250, () => [
      ...times(50, (line) => [callInput('read', `{"line":${line}}`), call('read')]),
      ...times(50, () => result('ok')),
    ]),
  'sub-agents 20 deep': (count) => [...nested(20, words(count)), say('Done.')],
};

export const shapes = Object.keys(moves);
export const shapesOfManyRuns = ['many turns', 'after 500 messages'];
export const runOf = (shape, count) => script(...moves[shape](count));
