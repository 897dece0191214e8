import { firstValueFrom, merge, timer } from 'rxjs';
import type { ModelEvent, ModelUsage } from '../../lib/dialects/inbrowser/schema.js';
import { compact, type Json } from '../../lib/json.js';
import type { ModelClient, ModelRequest } from '../../lib/layers/contracts.js';
import { whenAborted } from '../../lib/layers/flow.js';

/** One model call, in the order of these fields. Text is streamed word by word, or in the pieces given. */
interface ScriptedStep {
  readonly think?: string | readonly string[];
  readonly say?: string | readonly string[];
  /** Ids default to `call_1`, `call_2`… across the script, and arguments to `{}`. */
  readonly calls?: readonly { name: string; args?: Json; id?: string; signature?: string }[];
  /** Goes no further until it is aborted. */
  readonly hang?: boolean;
  /** Ends with this error, in place of usage. */
  readonly error?: string;
  /** The default counts a token for each message in, and for each piece or call out. */
  readonly usage?: ModelUsage;
}

/** An answer's text, a step, or the exact events. */
export type ScriptedReply = string | ScriptedStep | readonly ModelEvent[];
type Respond = (request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends ModelClient<ModelEvent> {
  /** The latest hundred requests, oldest first. */
  readonly requests: readonly ModelRequest[];
}

interface ScriptOptions {
  readonly id?: string;
  /** The wait before each event. */
  readonly delayMs?: number;
}

const requestsKept = 100;

/**
 * A `ModelClient` for tests and examples. It gives the replies in turn, and an error once they have run out; a
 * function in place of the list answers every call. Like inbrowser's own clients, it goes silent when aborted.
 *
 * @example
 * scriptedModel([{ calls: [{ name: 'weather', args: { city: 'Oslo' } }] }, 'Take an umbrella.']);
 */
export function scriptedModel(
  script: readonly (ScriptedReply | Respond)[] | Respond,
  { id = 'scripted', delayMs = 0 }: ScriptOptions = {},
): ScriptedModel {
  const requests: ModelRequest[] = [];
  let replies = 0;
  let calls = 0;
  const nextCallId = () => `call_${++calls}`;

  async function* chat(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    if (requests.push(request) > requestsKept) requests.shift();
    const entry = typeof script === 'function' ? script : script[replies++];
    const given = (typeof entry === 'function' ? await entry(request) : entry) ?? {
      error: 'The script has no reply left.',
    };
    const reply = typeof given === 'string' ? { say: given } : given;
    for (const event of isEvents(reply) ? reply : eventsOf(reply, request, nextCallId)) {
      if (delayMs > 0) await firstValueFrom(merge(timer(delayMs), whenAborted(signal)));
      if (signal?.aborted) return;
      yield event;
    }
    if (!isEvents(reply) && reply.hang) await firstValueFrom(whenAborted(signal));
  }

  return { id, supportsTools: true, requests, chat };
}

function isEvents(reply: ScriptedReply): reply is readonly ModelEvent[] {
  return Array.isArray(reply);
}

function eventsOf(step: ScriptedStep, request: ModelRequest, nextCallId: () => string): ModelEvent[] {
  const { think = [], say = [], calls = [], hang, error } = step;
  const content = [
    ...piecesOf(think).map((text): ModelEvent => ({ kind: 'thinking', text })),
    ...piecesOf(say).map((text): ModelEvent => ({ kind: 'text', text })),
    ...calls.map(
      ({ id = nextCallId(), args = {}, ...call }): ModelEvent => compact({ kind: 'tool_call', id, ...call, args }),
    ),
  ];
  if (hang) return content;
  const { usage = { promptTokens: request.messages.length, outputTokens: content.length } } = step;
  return [...content, error === undefined ? { kind: 'usage', usage } : { kind: 'error', message: error }];
}

function piecesOf(text: string | readonly string[]): readonly string[] {
  return typeof text === 'string' ? (text.match(/\S+\s*|\s+/g) ?? []) : text;
}
