import * as z from 'zod/mini';
import { carriedPrefix, critiqueName } from '../../lib/dialects/inbrowser/conventions.js';
import type { StrategyEvent } from '../../lib/dialects/inbrowser/schema.js';
import { type JsonObject, parseJson } from '../../lib/json.js';
import type { ModelMessage } from '../../lib/layers/contracts.js';
import { defaultLimits } from '../../lib/limits.js';
import { JsonScanner } from '../../lib/text/jsonScanner.js';
import type { Reply } from './reply.js';

export interface ReflexionOptions {
  /** How many times a rejected answer is tried again. The default is 1; with 0 it is only judged. */
  readonly maxRetries?: number;
  /** The critic's system prompt. It must ask for a reply of the form `{"ok": boolean, "feedback"?: string}`. */
  readonly critiqueSystemPrompt?: string;
}

const rubric =
  'You review the last answer in a conversation. Check that it does what the user asked and agrees with every tool ' +
  'result. Reply with JSON alone: {"ok": true}, or {"ok": false, "feedback": "what to put right"}.';

const judgement = z.object({ ok: z.boolean(), feedback: z.catch(z.optional(z.string()), undefined) });
/** Keeps the search for a verdict linear in the length of the reply. */
const mostCandidates = 20;

/** What the critic is sent: the conversation, under its own system prompt. */
export function critiqueMessages(messages: readonly ModelMessage[], options: ReflexionOptions): ModelMessage[] {
  return [
    { role: 'system', text: options.critiqueSystemPrompt ?? rubric },
    ...messages,
    { role: 'user', text: 'Review the last answer, and reply with your verdict as JSON.' },
  ];
}

/** What the critic's reply means. One that fails or cannot be read never holds an answer up. */
export function judge(reply: Reply, mayRetry: boolean): { event: StrategyEvent; retry?: ModelMessage } {
  const { text, failure } = reply;
  if (failure) {
    const data = { level: 'warn', text: 'The answer was not reviewed, as the call to the critic failed.' };
    return { event: { kind: 'custom', name: `${carriedPrefix}notice`, data } };
  }
  const { ok = true, feedback } = findJudgement(text) ?? {};
  const verdict = ok ? 'ok' : mayRetry ? 'retry' : 'exhausted';
  const data: JsonObject = ok || feedback === undefined ? { verdict, text } : { verdict, text, feedback };
  const request = `A review rejected that answer${feedback ? `: ${feedback}` : '.'}\nGive a corrected answer.`;
  return {
    event: { kind: 'custom', name: critiqueName, data },
    retry: verdict === 'retry' ? { role: 'user', text: request } : undefined,
  };
}

/** The JSON may be bare, fenced, or in prose that has braces of its own. */
function findJudgement(text: string) {
  const limits = { ...defaultLimits, jsonDepth: Number.POSITIVE_INFINITY };
  for (const { index } of [...text.matchAll(/\{\s*"/g)].slice(0, mostCandidates)) {
    const end = new JsonScanner(limits).scan(text, index);
    const { data } = judgement.safeParse(parseJson(text.slice(index, end)));
    if (data) return data;
  }
  return undefined;
}
