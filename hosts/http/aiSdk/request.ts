// The body that the AI SDK's `DefaultChatTransport` posts. Only what is read is named.
import * as z from 'zod/mini';
import type { Approval } from '../../../lib/agent.js';
import { textContent } from '../../../lib/codec/content.js';
import { readFailure, readOutput, readUserParts } from '../../../lib/dialects/ai-sdk/content.js';
import { readMarks } from '../../../lib/dialects/ai-sdk/conventions.js';
import { providerMetadata, userPart } from '../../../lib/dialects/ai-sdk/schema.js';
import { readSigned, redactedKey } from '../../../lib/dialects/ai-sdk/signatures.js';
import type { Message, MessagePart } from '../../../lib/events/message.js';
import type { Content } from '../../../lib/events/schema.js';
import type { Transcript } from '../../../lib/events/transcript.js';
import { compact, json } from '../../../lib/json.js';
import { assistantMessage, toolPart, userMessage } from '../history.js';
import { parseBody } from '../requestBody.js';

const text = z.optional(z.string());

const part = z.looseObject({
  type: z.string(),
  text,
  providerMetadata,
  toolCallId: text,
  toolName: text,
  state: text,
  input: z.optional(json),
  output: z.optional(json),
  preliminary: z.optional(z.boolean()),
  errorText: text,
  callProviderMetadata: providerMetadata,
  resultProviderMetadata: providerMetadata,
  approval: z.optional(z.object({ id: z.string(), approved: z.optional(z.boolean()), reason: text })),
});

const message = z.object({ id: z.string(), role: z.enum(['system', 'user', 'assistant']), parts: z.array(part) });

/** What the user said in the middle of a run, which the client keeps inside the assistant's message. */
const steering = z.object({ parts: z.array(part) });

export const chatRequest = z.object({
  id: z.string(),
  messages: z.array(message),
  trigger: z.nullish(z.string()),
  messageId: z.nullish(z.string()),
});

type UiMessage = z.infer<typeof message>;
type UiPart = z.infer<typeof part>;

export function contentOf({ parts }: { readonly parts: readonly { type: string }[] }): Content[] {
  const said = parts.filter(({ type }) => type === 'text' || type === 'file');
  return readUserParts(parseBody(z.array(userPart), said));
}

/** The verdicts in a message. Its copy of the arguments is never read: the server runs the call that it holds. */
export function answersIn({ parts }: UiMessage): Map<string, Approval> {
  return new Map(
    parts.flatMap(({ state, approval }): [string, Approval][] => {
      if (state !== 'approval-responded' || !approval) return [];
      return [
        [approval.id, approval.approved === true ? { verdict: 'allow' } : { verdict: 'deny', reason: approval.reason }],
      ];
    }),
  );
}

/** What a client's messages say was said. A client has no right to a system message, so those are left out. */
export function historyOf(messages: readonly UiMessage[]): Transcript {
  return messages.flatMap((said): Message[] => {
    if (said.role !== 'assistant') return said.role === 'user' ? [userMessage(contentOf(said))] : [];
    const history: Message[] = [];
    let step: MessagePart[] = [];
    const endStep = () => {
      if (step.length > 0) history.push(assistantMessage(step));
      step = [];
    };
    said.parts.forEach((given, position) => {
      if (given.type === 'step-start' || given.type === 'steering-message') endStep();
      if (given.type === 'steering-message') history.push(userMessage(contentOf(parseBody(steering, given))));
      else step.push(...partsOf(given, `${said.id}.${position}`));
    });
    endStep();
    return history;
  });
}

function partsOf(given: UiPart, id: string): MessagePart[] {
  const { type, text = '', toolCallId, toolName: name = type.slice('tool-'.length), input: args } = given;
  const { signature, key } = readSigned(given.providerMetadata ?? given.callProviderMetadata).signed ?? {};
  const redacted = key === redactedKey || undefined;
  if (type === 'text' || type === 'reasoning')
    return [compact({ type, id, text, status: 'done', signature, redacted })];
  if (toolCallId === undefined) return [];
  if (given.state === 'input-streaming' || readMarks(given.resultProviderMetadata).marks.cut)
    return [{ type: 'tool', id: toolCallId, name, status: 'cut', input: '' }];
  return [toolPart({ id: toolCallId, name, args, signature, ...outcomeOf(given) })];
}

function outcomeOf({ state, output, preliminary, approval, errorText = '', resultProviderMetadata }: UiPart) {
  const { marks } = readMarks(resultProviderMetadata);
  if (state === 'output-available' && !preliminary)
    return { status: 'succeeded', result: readOutput(output, marks) } as const;
  if (state === 'output-error')
    return { status: marks.status ?? 'failed', result: readFailure(errorText, marks) } as const;
  return state === 'output-denied' || approval?.approved === false
    ? { status: 'denied' as const, result: { content: textContent(approval?.reason ?? '') } }
    : ({ status: 'requested' } as const);
}
