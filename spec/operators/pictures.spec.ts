import { map } from 'rxjs';
import { aiSdk, inbrowserSession } from '../../lib/dialects/index.js';
import { decode, encode, modelToStrategy, strategyToSession, summarize, translate } from '../../operators/index.js';
import { itIsPictured } from '../support/operators.js';

const model = {
  a: { kind: 'text', text: 'Hel' },
  b: { kind: 'text', text: 'lo' },
  u: { kind: 'usage', usage: { promptTokens: 1, outputTokens: 2 } },
};

itIsPictured('decode(inbrowserSession)', 'decode reads a dialect as run events', ({ play, expectRun }) => {
  const source = play(inbrowserSession, '-~"Hmm"-"Hel"-"lo"-[fail:Quota]|');
  expectRun(source.pipe(decode(inbrowserSession))).toBe('-~"Hmm"-"Hel"-"lo"-[fail:Quota]|');
});

itIsPictured('encode(aiSdk)', 'encode writes run events in a dialect', ({ play, expectObservable }) => {
  const source = play('-"Hel"                               -"lo"-|');
  const expected = '   -[start start-step text-start "Hel"]-"lo"-[text-end finish-step finish |]';
  expectObservable(source.pipe(encode(aiSdk))).toBe(expected);
});

itIsPictured('translate(aiSdk, inbrowserSession)', 'translate does both', ({ play, expectObservable }) => {
  const source = play(aiSdk, '-"Hel"               -"lo"-|');
  const expected = '          -[turn_started "Hel"]-"lo"-[... completed |]';
  expectObservable(source.pipe(translate(aiSdk, inbrowserSession))).toBe(expected);
});

itIsPictured('summarize()', 'summarize emits once, at the end', ({ play, expectObservable }) => {
  const line = map(({ text, outcome }) => `${text}, ${outcome}`);
  expectObservable(play('-"Hel"-"lo"-|').pipe(summarize(), line)).toBe('-----["Hello, completed" |]');
});

itIsPictured('modelToStrategy()', 'modelToStrategy ends a turn at its usage', ({ cold, expectObservable }) => {
  expectObservable(cold('-a-b-u-|', model).pipe(modelToStrategy())).toBe('-"Hel"-"lo"-[turn_complete]-|');
});

itIsPictured('strategyToSession()', 'strategyToSession opens and closes a turn', ({ cold, expectObservable }) => {
  const strategy = {
    a: { kind: 'text', chunk: 'Hi' },
    u: { ...model.u, kind: 'turn_complete', details: { requestedModel: 'm' } },
  };
  const expected = '[turn_started]"Hi"-[turn_completed]-[completed |]';
  expectObservable(cold('-a-u-|', strategy).pipe(strategyToSession())).toBe(expected);
});
