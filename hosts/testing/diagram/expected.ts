import { isObservable } from 'rxjs';
import { Move, moveOf } from '../script/moves.js';
import { isRunEvent, typeOf } from './labels.js';
import { diagramError, type Named, type Token, unknownName } from './notation.js';
import { fitting, likeExcept } from './patterns.js';
import { InnerTimeline, type Marble } from './timeline.js';

/** What the names in a diagram stand for. */
export type Values<Value = unknown> = Readonly<Record<string, Value>>;

/** One symbol of an expected diagram. `...` has no notification. */
export interface Expected {
  readonly frame: number;
  readonly label: string;
  readonly notification?: Marble['notification'];
}

interface Legend {
  readonly values: Values | undefined;
  readonly error: unknown;
  /** Whether words such as `call:read` are moves, as they are in `play`. */
  readonly moves: boolean;
}

/** A move leaves out ids and such, but what it says of these is all that they hold. */
const payloads = ['args', 'data', 'details', 'value'];

/** Gives each symbol of an expected diagram its meaning. */
export function expectedOf(diagram: string, tokens: readonly Token[], legend: Legend): Expected[] {
  return tokens.flatMap((token): Expected[] => {
    const place = { frame: token.frame, label: token.text };
    const next = (value: unknown): Expected => ({ ...place, notification: { kind: 'N', value } });
    switch (token.kind) {
      case '|':
        return [{ ...place, notification: { kind: 'C' } }];
      case '#':
        return [{ ...place, notification: { kind: 'E', error: legend.error ?? 'error' } }];
      case '...':
        return [place];
      case 'quote':
        return [next(saying(token))];
      case 'name': {
        const value = meaningOf(token, diagram, legend);
        return value instanceof Move
          ? value.shows.map((fields) => next(likeExcept(fields, payloads)))
          : [next(materialised(value))];
      }
      default:
        throw diagramError(diagram, `${token.text} belongs in a subscription diagram`);
    }
  });
}

function meaningOf(token: Named, diagram: string, { values, moves }: Legend): unknown {
  const { text, name, details } = token;
  if (values && Object.hasOwn(values, text)) return values[text];
  if ([...text].length === 1) {
    if (values || moves) throw unknownName(diagram, token, values);
    return text;
  }
  const isNamed = (value: unknown) => (typeOf(value) ?? (typeof value === 'object' ? '' : String(value))) === name;
  const byName = fitting(text, (value) => isNamed(value) && details.every((detail) => holds(value, detail)));
  return (moves && moveOf(token)) || byName;
}

function saying({ text, said, reasoning }: Extract<Token, { kind: 'quote' }>) {
  return fitting(text, (value) => {
    if (!isRunEvent(value) || value.run === undefined) return !reasoning && holds(value, said);
    return value.type === (reasoning ? 'reasoning.delta' : 'text.delta') && 'text' in value && value.text === said;
  });
}

/** Whether a value, or any field in it, reads as this text. */
function holds(value: unknown, text: string): boolean {
  if (typeof value !== 'object' || value === null) return String(value) === text;
  return Object.values(value).some((field) => holds(field, text));
}

/** A `cold` Observable among the expected values stands for its timeline, as in RxJS. */
function materialised(value: unknown): unknown {
  const isCold = isObservable(value) && 'messages' in value && Array.isArray(value.messages);
  return isCold ? new InnerTimeline(value.messages as Marble[]) : value;
}
