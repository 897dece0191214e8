import { tap } from 'rxjs';
import type { Agent } from '../../lib/agent.js';
import type { WritableDialect } from '../../lib/codec/dialect.js';
import { contain } from '../../lib/contain.js';
import { type PiOptions, pi, piFive } from '../../lib/dialects/pi/index.js';
import { type AssistantMessage, fiveEventTypes, type PiEvent, type PiFiveEvent } from '../../lib/dialects/pi/schema.js';
import { type Ending, failureMessage, truncated } from '../../lib/events/ending.js';
import type { Content, RunEvent } from '../../lib/events/schema.js';
import { copyJson } from '../../lib/json.js';
import { toAsyncIterable } from '../../lib/layers/toAsyncIterable.js';
import { defaultLimits } from '../../lib/limits.js';
import { encode } from '../../operators/encode.js';
import { BusyError } from './live/busyError.js';
import type { IsolationOptions } from './live/hostedAgent.js';
import { type HostOptions, hostedAgent } from './live/hostedAgent.js';
import type { BlockOf } from './live/prompts.js';

type Listener<Event> = (event: Event, signal: AbortSignal) => unknown;
type Settled = Extract<PiEvent, { type: 'agent_settled' }>;

/** An `Agent` with pi's interface. */
export interface PiHost<Event = PiFiveEvent> {
  /** Each listener gets a snapshot of its own, and the run's signal. Returns the function that removes it. */
  subscribe(listener: Listener<Event>): () => void;
  /**
   * Resolves with the last assistant message, once every listener has finished. It rejects when the run fails, with an
   * `AbortError` when it is aborted, and with a `BusyError` during another run.
   */
  prompt(text: string, images?: readonly BlockOf<'image'>[]): Promise<AssistantMessage | undefined>;
  abort(): void;
}

export interface AsPiOptions extends HostOptions, PiOptions, IsolationOptions {
  /** `'five'`, the default, is the published subset. `'all'` adds the run and turn markers, and tool progress. */
  readonly events?: 'five' | 'all';
  /** As in a coding session: listeners neither delay the run nor fail it, and `agent_settled` follows each prompt. */
  readonly codingSession?: boolean;
}

/** A snapshot wraps payloads that have already been held to the nesting limit. */
const wholeDepth = { ...defaultLimits, jsonDepth: Number.POSITIVE_INFINITY };

/**
 * Presents any `Agent` as a pi agent. Listeners are awaited in the order in which they subscribed, so a slow one delays
 * the run. One that throws fails it: the source is stopped, the run's closing events follow, and `prompt()` rejects.
 */
export function asPiAgent(agent: Agent, options?: AsPiOptions & { events?: 'five'; codingSession?: false }): PiHost;
export function asPiAgent(agent: Agent, options: AsPiOptions & { events?: 'five' }): PiHost<PiFiveEvent | Settled>;
export function asPiAgent(agent: Agent, options: AsPiOptions): PiHost<PiEvent>;
export function asPiAgent(agent: Agent, options: AsPiOptions = {}): PiHost<PiEvent> {
  const { approve, codingSession, events = 'five' } = options;
  const dialect: WritableDialect<PiEvent, PiOptions> = events === 'all' ? pi : piFive;
  const hosted = hostedAgent(agent, options);
  const listeners = new Set<Listener<PiEvent>>();
  /** Of the prompt in progress, which lasts until its listeners have finished and so can outlast the run. */
  let current: AbortController | undefined;

  // An encoder passes on what a session of its own dialect added, and whether to settle is this host's choice.
  const isShown = ({ type }: PiEvent) =>
    events === 'all' ? !(codingSession && type === 'agent_settled') : fiveEventTypes.some((five) => five === type);

  async function announce(event: PiEvent, signal: AbortSignal): Promise<void> {
    for (const listener of listeners) {
      const call = () => listener(copyJson(event, wholeDepth), signal);
      if (codingSession) contain(call, options.onListenerError);
      else await call();
    }
  }

  async function run(prompt: Content[], controller: AbortController): Promise<AssistantMessage | undefined> {
    const { signal } = controller;
    let ending: Ending = truncated;
    let reply: AssistantMessage | undefined;
    let thrown: { error: unknown } | undefined;
    let started = false;
    const noteEnding = tap((event: RunEvent) => {
      if (event.type === 'run.end') ending = event;
    });
    const stream = toAsyncIterable(
      (ready) => hosted.run(prompt, { approve, signal, ready }).pipe(noteEnding, encode(dialect, options)),
      options,
    );
    try {
      for await (const event of stream) {
        started = true;
        if (event.type === 'message_end' && event.message.role === 'assistant') reply = event.message;
        if (!isShown(event)) continue;
        try {
          await announce(event, signal);
        } catch (error) {
          thrown ??= { error };
          hosted.latest?.fail(error);
          controller.abort(error);
        }
      }
    } finally {
      current = undefined;
      const settled: Settled = { type: 'agent_settled', aborted: ending.outcome === 'aborted' };
      if (codingSession && started) await announce(settled, signal);
    }
    if (thrown) throw thrown.error;
    if (ending.outcome === 'completed') return reply;
    throw errorOf(ending);
  }

  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    prompt(text, images = []) {
      if (current) return Promise.reject(new BusyError());
      current = new AbortController();
      return run([{ type: 'text', text }, ...images], current);
    },
    abort: () => current?.abort(),
  };
}

function errorOf(ending: Ending): Error {
  if (ending.outcome === 'aborted') return new DOMException('The run was aborted.', 'AbortError');
  return new Error(failureMessage(ending), { cause: ending });
}
