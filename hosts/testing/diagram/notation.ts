import { parseJson } from '../../../lib/json.js';

/** One symbol of a diagram, at its frame. `text` is how it was written. */
export type Token = { readonly frame: number; readonly text: string } & (
  | { readonly kind: '|' | '#' | '^' | '!' | '...' }
  | { readonly kind: 'quote'; readonly said: string; readonly reasoning: boolean }
  | { readonly kind: 'name'; readonly name: string; readonly details: readonly string[] }
);

export type Named = Extract<Token, { kind: 'name' }>;

const quoted = String.raw`"(?:[^"\\]|\\.)*"`;
const word = String.raw`(?:[^\s[\]|#^!":]+)`;
const duration = /^(\d+(?:\.\d+)?)(ms|s|m) $/;
const onTheLine = new RegExp(
  String.raw`(?<=^|\s)\d+(?:\.\d+)?(?:ms|s|m) |~?${quoted}|\[(?:${quoted}|[^\]"])*\]|\S`,
  'gu',
);
const inBrackets = new RegExp(String.raw`~?${quoted}|${word}(?::(?:${quoted}|${word}))*|\S`, 'gu');
const segments = new RegExp(`${quoted}|[^:]+`, 'gu');
const framesIn: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };

/** Reads RxJS's marble syntax, with two additions that each take one frame: `[a group]` and `"quoted text"`. */
export function parseDiagram(diagram: string): Token[] {
  const tokens: Token[] = [];
  let frame = 0;
  let parenthesis: number | undefined;
  for (const [text] of diagram.matchAll(onTheLine)) {
    const [, amount, unit = ''] = duration.exec(text) ?? [];
    if (text === '(' || text === ')') {
      if ((text === '(') !== (parenthesis === undefined)) throw diagramError(diagram, `"${text}" is not balanced`);
      parenthesis = text === '(' ? frame : undefined;
    } else if (text.length > 1 && text.startsWith('[')) {
      tokens.push(...parseGroup(text.slice(1, -1), parenthesis ?? frame));
    } else if (text !== '-' && !amount) tokens.push(tokenOf(text, parenthesis ?? frame, diagram));
    frame += Number(amount ?? 1) * (framesIn[unit] ?? 1);
  }
  if (parenthesis !== undefined) throw diagramError(diagram, '"(" is not balanced');
  return tokens;
}

/** Reads what stands between square brackets: symbols with spaces between them. */
export function parseGroup(group: string, frame = 0): Token[] {
  return [...group.matchAll(inBrackets)].map(([text]) => tokenOf(text, frame, group));
}

function tokenOf(text: string, frame: number, diagram: string): Token {
  if (text === '|' || text === '#' || text === '^' || text === '!' || text === '...')
    return { kind: text, frame, text };
  if (text === '[' || text === ']' || text === '"') throw diagramError(diagram, `${text} is not balanced`);
  const unquote = (piece: string) => {
    const said = piece.startsWith('"') ? parseJson(piece.replaceAll('\n', '\\n').replaceAll('\t', '\\t')) : piece;
    if (typeof said !== 'string') throw diagramError(diagram, `${piece} is not a JSON string`);
    return said;
  };
  const reasoning = text.startsWith('~"');
  if (reasoning || text.startsWith('"')) {
    return { kind: 'quote', frame, text, reasoning, said: unquote(reasoning ? text.slice(1) : text) };
  }
  const [name = text, ...details] = text.match(segments) ?? [];
  return { kind: 'name', frame, text, name, details: details.map(unquote) };
}

/** The frames of `^` and `!` in a subscription diagram. */
export function parseSubscription(diagram: string): { from: number | undefined; to: number | undefined } {
  const marks = new Map<string, number>();
  for (const { kind, text, frame } of parseDiagram(diagram)) {
    if ((kind !== '^' && kind !== '!') || marks.has(kind)) {
      throw diagramError(diagram, `a subscription has at most one ^ and one !, so ${text} does not belong`);
    }
    marks.set(kind, frame);
  }
  return { from: marks.get('^'), to: marks.get('!') };
}

export function diagramError(diagram: string, problem: string): SyntaxError {
  return new SyntaxError(`In the diagram '${diagram.trim()}': ${problem}.`);
}

export function unknownName(diagram: string, { text }: Token, values: object = {}): SyntaxError {
  const known = Object.keys(values);
  return diagramError(
    diagram,
    `"${text}" has no value. ${known.length > 0 ? `There are ${known.join(', ')}` : 'None were given'}`,
  );
}
