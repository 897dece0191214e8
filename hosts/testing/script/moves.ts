import { textContent } from '../../../lib/codec/content.js';
import { completed } from '../../../lib/events/ending.js';
import type { Outcome, RunEventOf, Usage } from '../../../lib/events/schema.js';
import type { PartKind } from '../../../lib/events/state.js';
import { compact, type Json } from '../../../lib/json.js';
import type { Token } from '../diagram/notation.js';
import type { Actor, ScriptEvent } from './actor.js';

/** One thing that happens in a scripted run. In an expected diagram, it fits the events that carry its content. */
export class Move {
  readonly shows: readonly object[];
  /** `cut()` alone has nothing to do. */
  readonly act: ((actor: Actor) => void) | undefined;

  constructor(shows: readonly object[], act: Move['act']) {
    this.shows = shows.map(compact);
    this.act = act;
  }
}

/** Picks a call by its name or id. The default is the earliest that is waiting. */
interface Of {
  readonly of?: string;
}

type CallOptions = Partial<Pick<RunEventOf<'tool.call'>, 'id' | 'server' | 'signature'>>;
type ResultOptions = Of & Partial<Pick<RunEventOf<'tool.result'>, 'status' | 'content' | 'data' | 'details'>>;

/** The user sends a message. */
export function user(text: string): Move {
  const input = { type: 'input', role: 'user', content: textContent(text) } as const;
  return new Move([input], (actor) => {
    actor.endResponse();
    if (actor.run.step) actor.emit({ type: 'step.end' });
    actor.emit(input);
  });
}

function writing(kind: PartKind, pieces: string[]): Move {
  const shows = pieces.filter(Boolean).map((text) => ({ type: `${kind}.delta`, text }));
  return new Move(shows, (actor) => {
    for (const text of pieces) actor.write(kind, text);
  });
}

/** The model writes text, a delta for each piece. One `say` after another continues the same part. */
export function say(...pieces: string[]): Move {
  return writing('text', pieces);
}

/** The model reasons, a delta for each piece. */
export function think(...pieces: string[]): Move {
  return writing('reasoning', pieces);
}

function streaming(actor: Actor, name: string) {
  return [...actor.run.calls.values()].find((open) => open.streaming && open.name === name);
}

/** The model streams fragments of a call's JSON arguments. `call(name)` ends them. */
export function callInput(name: string, ...fragments: string[]): Move {
  const shows = fragments.map((text) => ({ type: 'tool.input.delta', text }));
  return new Move(shows, (actor) => {
    actor.pause();
    const open = streaming(actor, name);
    const id = open?.id ?? actor.ids('call');
    if (!open) actor.emit({ type: 'tool.input.start', id, name });
    for (const text of fragments) actor.emit({ type: 'tool.input.delta', id, text });
  });
}

/** The model asks for a tool. The arguments default to those that `callInput` streamed, or else to `{}`. */
export function call(name: string, args?: Json, options: CallOptions = {}): Move {
  return new Move([{ type: 'tool.call', name, args, ...options }], (actor) => {
    actor.pause();
    const open = streaming(actor, name);
    if (open && args === undefined) return actor.run.tools.requestStreamed(open);
    const id = open?.id ?? options.id ?? actor.ids('call');
    actor.emit({ type: 'tool.call', ...options, id, name, args: args === undefined ? {} : args });
  });
}

/** A call waits for approval. */
export function ask({ of }: Of = {}): Move {
  return new Move([{ type: 'approval.request' }], (actor) => {
    const asked = [...actor.run.approvals.values()].map((request) => request.call);
    const { id } = actor.pending('ask', of, (open) => !open.started && !asked.includes(open.id));
    actor.emit({ type: 'approval.request', id: actor.ids('approval'), call: id });
  });
}

/** The earliest request for approval is answered. A denial also gives the call its `denied` result. */
export function decide(verdict: 'allow' | 'deny'): Move {
  const denial = verdict === 'deny' ? [{ type: 'tool.result', status: 'denied' } as const] : [];
  return new Move([{ type: 'approval.decision', verdict }, ...denial], (actor) => {
    const [request] = actor.run.approvals.values();
    if (!request) throw new Error('The script has decide() with no ask() waiting for it.');
    actor.emit({ type: 'approval.decision', id: request.id, call: request.call, verdict });
    for (const denied of denial) actor.emit({ ...denied, id: request.call, content: [] });
  });
}

/** A running tool gives some output. */
export function progress(text: string, { of }: Of = {}): Move {
  return new Move([{ type: 'tool.progress', text }], (actor) => {
    actor.emit({ type: 'tool.progress', id: actor.pending('progress', of).id, text });
  });
}

/** A tool gives its result, which has `succeeded` unless a `status` says otherwise. */
export function result(text?: string, { of, ...details }: ResultOptions = {}): Move {
  const content = text === undefined ? undefined : textContent(text);
  const stated = { type: 'tool.result', status: 'succeeded', content, ...details } as const;
  return new Move([stated], (actor) => {
    const answered = actor.pending('result', of);
    if (stated.status !== 'denied') actor.startTool(answered);
    actor.dismiss(completed, answered.id);
    actor.emit({ ...stated, id: answered.id, content: stated.content ?? [] });
  });
}

/** The step in progress spends tokens. */
export function usage(input: number, output: number, details?: Omit<Usage, 'input' | 'output'>): Move {
  const spent = { type: 'usage', usage: { input, output, ...details } } as const;
  return new Move([spent], (actor) => {
    if (!actor.run.step) actor.run.respond();
    actor.emit(spent);
  });
}

/** The model call fails, and is tried again. */
export function retry(message = 'Overloaded'): Move {
  const abandoned = { type: 'step.end', abandoned: true } as const;
  return new Move([abandoned], (actor) => {
    actor.run.respond();
    actor.emit({ type: 'response.end', stop: 'error', error: { message } });
    actor.emit(abandoned);
  });
}

/** A sub-agent makes these moves. It runs under the call that is waiting, until that call's result or its own ending. */
export function subagent(name: string, ...moves: Move[]): Move {
  const shows = moves.flatMap((move) => move.shows);
  return new Move(shows, (actor) => {
    for (const { act } of moves) {
      if (!act) throw new Error('cut() stops a whole stream, so it cannot be a move of a sub-agent.');
      act(actor.subagent(name));
    }
  });
}

/** Any other run event, such as a `notice`, or a `run.start` with a `session`. */
export function emit(event: ScriptEvent): Move {
  return new Move([event], (actor) => actor.emit(event));
}

/** The run ends. A later move starts another. */
export function end(outcome: Outcome = 'completed'): Move {
  return emit({ type: 'run.end', outcome });
}

/** The run ends as an `error`. */
export function fail(message?: string, code?: string): Move {
  const ending = { type: 'run.end', outcome: 'error' } as const;
  const error = compact({ message: message ?? 'The run failed.', code });
  return new Move([message === undefined ? ending : { ...ending, error }], (actor) => actor.end({ ...ending, error }));
}

/** The run ends as `aborted`. */
export function abort(): Move {
  return end('aborted');
}

/** The stream stops here, with nothing closed. */
export function cut(): Move {
  return new Move([], undefined);
}

const bare = (move: () => Move) => (detail: string | undefined) => (detail === undefined ? move() : undefined);

const words: Record<string, (detail: string | undefined) => Move | undefined> = {
  user: (text) => (text === undefined ? undefined : user(text)),
  call: (name) => (name === undefined ? undefined : call(name)),
  progress: (text) => (text === undefined ? undefined : progress(text)),
  ask: (of) => ask({ of }),
  allow: bare(() => decide('allow')),
  deny: bare(() => decide('deny')),
  end: bare(end),
  result,
  retry,
  fail,
  abort: bare(abort),
  cut: bare(cut),
};

/** The move that a symbol spells out, such as `"Hi"` or `call:read`, if it spells one. */
export function moveOf(token: Token): Move | undefined {
  if (token.kind === 'quote') return token.reasoning ? think(token.said) : say(token.said);
  if (token.kind !== 'name' || token.details.length > 1 || !Object.hasOwn(words, token.name)) return undefined;
  return words[token.name]?.(token.details[0]);
}
