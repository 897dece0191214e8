import * as z from 'zod/mini';
import type { AgentFeature, RunOptions } from '../../../lib/agent.js';
import { BusValidationError } from '../../../lib/bus/errors.js';
import { textOf } from '../../../lib/codec/content.js';
import {
  deliveryMode,
  type Identity,
  type MessageContent,
  sendMessageRequest,
} from '../../../lib/dialects/makaio/schema.js';
import { readPrompt } from '../../../lib/dialects/makaio/values.js';
import type { Content } from '../../../lib/events/schema.js';
import { parseExplained } from '../../../lib/explain.js';
import { compact, copyJson } from '../../../lib/json.js';
import { defaultLimits } from '../../../lib/limits.js';
import type { ServedAgent } from './servedAgent.js';

const busPrompt = z.extend(z.omit(sendMessageRequest, { agentId: true, adapterId: true }), {
  deliveryMode: z.optional(deliveryMode),
});

/** What `agent.sendMessage` takes, without the address and with the mode `replace` too. */
export type BusPrompt = z.infer<typeof busPrompt>;

/** A user message that the agent is able to take. */
export interface Message extends Pick<RunOptions, 'responseSchema' | 'sessionContext'> {
  readonly ids: Identity & { messageId: string; sessionId: string };
  readonly deliveryMode: z.infer<typeof deliveryMode>;
  /** As the bus shows it. */
  readonly content: MessageContent;
  /** As the agent is given it. */
  readonly prompt: Content[];
}

/** Throws for a message with anything in it that the agent would ignore. */
export async function readMessage(request: BusPrompt, served: ServedAgent): Promise<Message> {
  const { deliveryMode = 'enqueue', responseSchema, sessionContext, turnId } = request;
  const { messageId = crypto.randomUUID(), sessionId = served.ids.sessionId } = request;
  const content = contentOf(request.message);
  if (content.role !== 'user') throw new Error(`The agent takes messages from the user, not the ${content.role}.`);
  const prompt = readPrompt(content).content;

  const needs: AgentFeature[] = [];
  if (prompt.some(({ type }) => type === 'native')) needs.push('attachments');
  if (responseSchema) needs.push('responseSchema');
  if (sessionContext && Object.keys(sessionContext).length > 0) needs.push('sessionContext');
  const { features = [] } = needs.length > 0 ? await served.describe() : {};
  const missing = needs.filter((feature) => !features.includes(feature));
  if (missing.length > 0) throw new Error(`The agent does not take ${missing.join(' or ')}; the message was refused.`);

  const ids = compact({ ...served.ids, sessionId, messageId, turnId });
  return { ids, deliveryMode, content, prompt, responseSchema, sessionContext };
}

/** Checks a prompt and copies it: a message can wait a long time, and its sender may reuse the object meanwhile. */
export function takePrompt(request: BusPrompt): BusPrompt {
  const { error } = parseExplained(busPrompt, request);
  if (error) throw new BusValidationError('agent.sendMessage', 'payload', error);
  return copyJson(request, defaultLimits);
}

function contentOf(message: BusPrompt['message']): MessageContent {
  if (typeof message === 'string') return { role: 'user', blocks: [{ type: 'text', content: message }], message };
  const content = { role: message.role ?? 'user', blocks: [message.blocks].flat() };
  return { ...content, message: textOf(readPrompt(content).content) };
}

/** Puts earlier messages in front of one. There is one answer, so the latest schema stands. */
export function merge(earlier: readonly Message[], message: Message): Message {
  const all = [...earlier, message];
  const context = all.flatMap(({ sessionContext = {} }) => Object.entries(sessionContext));
  return {
    ...message,
    prompt: all.flatMap(({ prompt }) => prompt),
    responseSchema: all.findLast(({ responseSchema }) => responseSchema)?.responseSchema,
    sessionContext: context.length > 0 ? Object.fromEntries(context) : undefined,
  };
}
