import type { WritableDialect } from '../../../lib/codec/dialect.js';
import { Move, moveOf } from '../script/moves.js';
import { type Ids, Performance } from '../script/performance.js';
import type { Values } from './expected.js';
import { diagramError, parseDiagram, type Token, unknownName } from './notation.js';
import type { Marble } from './timeline.js';

interface SourceDiagram<Value> {
  readonly diagram: string;
  readonly tokens: readonly Token[];
  readonly values: Values<Value> | undefined;
  readonly error: unknown;
}

/** Parses the diagram of a source. A hot one may have a `^`, which is then frame 0. */
export function sourceTokens(diagram: string, hot = false): Token[] {
  const tokens = parseDiagram(diagram);
  const zero = hot ? tokens.find(({ kind }) => kind === '^') : undefined;
  const stray = tokens.find((token) => token !== zero && ['^', '!', '...'].includes(token.kind));
  if (stray) throw diagramError(diagram, `${stray.text} does not belong in a ${hot ? 'hot' : 'cold'} source`);
  return tokens
    .filter((token) => token !== zero)
    .map((token) => ({ ...token, frame: token.frame - (zero?.frame ?? 0) }));
}

/** What a `cold` or `hot` source emits. As in RxJS, a name stands for itself when there are no values. */
export function valueMarbles({ diagram, tokens, values, error }: SourceDiagram<unknown>): Marble[] {
  const valueAt = (token: Token) => {
    if (token.kind === 'quote' && !token.reasoning) return token.said;
    if (!values && token.kind === 'name') return token.text;
    if (!values || !Object.hasOwn(values, token.text)) throw unknownName(diagram, token, values);
    if (values[token.text] instanceof Move) throw diagramError(diagram, `"${token.text}" is a move, so use play()`);
    return values[token.text];
  };
  return tokens.map((token) => ({
    frame: token.frame,
    notification: endingOf(token, error) ?? { kind: 'N', value: valueAt(token) },
  }));
}

/** What `play` emits: at each move's frame, every event that the move takes. */
export function playedMarbles(source: SourceDiagram<Move>, dialect: WritableDialect | undefined, ids: Ids): Marble[] {
  const { diagram, tokens, values, error } = source;
  const marbles: Marble[] = [];
  let frame = 0;
  const emit = (value: unknown) => marbles.push({ frame, notification: { kind: 'N', value } });
  const performance = new Performance({ dialect, ids, now: () => frame, emit });
  for (const token of tokens) {
    frame = token.frame;
    const ending = endingOf(token, error);
    if (ending?.kind === 'C') performance.complete();
    else if (ending?.kind === 'E') performance.fail(ending.error);
    if (ending) return [...marbles, { frame, notification: ending }];
    const move = values && Object.hasOwn(values, token.text) ? values[token.text] : moveOf(token);
    if (!move) throw unknownName(diagram, token, values);
    performance.play(move);
  }
  return marbles;
}

function endingOf({ kind }: Token, error: unknown = 'error'): Marble['notification'] | undefined {
  return kind === '|' ? { kind: 'C' } : kind === '#' ? { kind: 'E', error } : undefined;
}
