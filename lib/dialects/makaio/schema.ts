// The 30 `agent.*` subjects of @makaio/contracts, as the published subject page gives them: 23 events, 7 requests.
import * as z from 'zod/mini';
import { json, jsonObject, typed } from '../../kit.js';

const source = z.discriminatedUnion('type', [
  typed('base64', { data: z.string(), mimeType: z.string() }),
  typed('url', { url: z.string(), mimeType: z.optional(z.string()) }),
]);

export const messageBlock = z.discriminatedUnion('type', [
  typed('text', { content: z.string() }),
  typed('image', { source }),
  typed('document', { source }),
  typed('attachment', {
    fileName: z.string(),
    filePath: z.string(),
    source,
    attachmentType: z.enum(['file', 'directory']),
    displayName: z.optional(z.string()),
  }),
  typed('reasoning', { content: z.string(), metadata: z.optional(jsonObject) }),
  typed('tool_call', { toolCallId: z.string(), name: z.string(), args: jsonObject }),
  typed('tool_output', { toolCallId: z.string(), output: z.string(), isError: z.optional(z.boolean()) }),
]);

const role = z.enum(['user', 'assistant', 'system']);
export const messageContent = z.object({ role, blocks: z.array(messageBlock), message: z.optional(z.string()) });
const messageInput = z.object({ blocks: z.union([messageBlock, z.array(messageBlock)]), role: z.optional(role) });

export const outcome = z.enum(['completed', 'error', 'superseded', 'merged', 'cancelled', 'rejected']);
export const errorCategory = z.enum(['rate_limit', 'auth', 'model_unavailable', 'quota_exceeded']);
export const deliveryMode = z.enum(['enqueue', 'replace', 'immediate']);
const effort = z.enum(['none', 'low', 'medium', 'high', 'extra-high']);
const effortLevel = z.optional(z.union([z.string(), z.number()]));
const stepType = z.enum(['text', 'reasoning', 'tool_use']);
const strings = z.record(z.string(), z.string());

/** Who is speaking, and to which user message. Nearly every payload starts with these. */
export const identity = z.object({
  agentId: z.string(),
  adapterId: z.string(),
  adapterName: z.string(),
  adapterSessionId: z.string(),
  sessionId: z.optional(z.string()),
  clientId: z.optional(z.string()),
  providerConfigId: z.optional(z.string()),
  /** The user message being answered. Assistant messages have no id. */
  messageId: z.optional(z.string()),
  turnId: z.optional(z.string()),
});

const base = { ...identity.shape, occurredAt: z.optional(z.number()) };
const messageId = z.string();
const toolCallId = z.string();
const args = z.optional(jsonObject);
const mergedFrom = z.optional(z.array(z.string()));

const event = <const Subject extends string, Shape extends z.core.$ZodShape>(subject: Subject, shape: Shape) =>
  z.object({ subject: z.literal(subject), payload: z.extend(z.object(base), shape) });

/** A record with `response` is the answer to the request that it repeats, and not a second request. */
const request = <const Subject extends string, Payload extends z.ZodMiniObject, Response extends z.ZodMiniType>(
  subject: Subject,
  payload: Payload,
  response: Response,
) => z.object({ subject: z.literal(subject), payload, response: z.optional(response) });

export const toolApproveResponse = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('allow'),
    updatedInput: z.optional(jsonObject),
    updatedPermissions: z.optional(z.array(json)),
  }),
  z.object({ action: z.literal('deny'), message: z.string(), shouldAbort: z.optional(z.boolean()) }),
]);

export const sendMessageRequest = z.object({
  agentId: z.string(),
  adapterId: z.string(),
  message: z.union([z.string(), messageInput]),
  deliveryMode: z.optional(z.enum(['enqueue', 'immediate'])),
  messageId: z.optional(z.string()),
  sessionId: z.optional(z.string()),
  turnId: z.optional(z.string()),
  responseSchema: z.optional(jsonObject),
  sessionContext: z.optional(
    z.object({
      messageHistory: z.optional(z.array(messageInput)),
      hasNewTransforms: z.optional(z.boolean()),
      hasCompression: z.optional(z.boolean()),
      extractedContext: z.optional(json),
      isFirstTurn: z.optional(z.boolean()),
      hasConnectorSwap: z.optional(z.boolean()),
      turnContext: z.optional(jsonObject),
    }),
  ),
});

/** The 23 fire-and-forget subjects. */
export const eventSubjects = [
  event('agent.complete', {
    messageId,
    outcome: z.optional(outcome),
    message: z.optional(z.string()),
    error: z.optional(z.string()),
    errorCategory: z.optional(errorCategory),
  }),
  event('agent.contextWindow.updated', {
    currentTokens: z.number(),
    maxTokens: z.number(),
    cachedTokens: z.optional(z.number()),
    percentage: z.number(),
    level: z.enum(['ok', 'warn', 'critical']),
  }),
  event('agent.cwd.changed', { previousCwd: z.string(), newCwd: z.string() }),
  event('agent.idle', {}),
  event('agent.message', { content: z.string() }),
  event('agent.message_delta', { text: z.string() }),
  event('agent.model.changed', {
    previousModel: z.string(),
    newModel: z.string(),
    previousReasoningEffort: z.optional(effort),
    newReasoningEffort: z.optional(effort),
  }),
  event('agent.reasoning', { content: z.string() }),
  event('agent.reasoning_delta', { content: z.string() }),
  event('agent.session.closed', { reason: z.optional(z.string()) }),
  event('agent.started', { model: z.nullable(z.string()), cwd: z.nullable(z.string()) }),
  event('agent.step.finished', { stepType, blockIndex: z.number(), content: messageBlock }),
  event('agent.step.started', {
    stepType,
    blockIndex: z.number(),
    blockData: z.optional(
      z.discriminatedUnion('type', [
        typed('tool_use', { toolName: z.string(), toolCallId }),
        typed('reasoning', {}),
        typed('text', {}),
      ]),
    ),
    content: z.optional(messageBlock),
  }),
  event('agent.tool.completed', {
    toolCallId,
    toolName: z.string(),
    args,
    result: z.union([z.string(), jsonObject, z.array(jsonObject)]),
    success: z.optional(z.boolean()),
  }),
  event('agent.tool.output', { toolCallId, toolName: z.optional(z.string()), args, output: z.string() }),
  event('agent.tool.started', { toolCallId, toolName: z.string() }),
  event('agent.tool.use', { toolCallId, toolName: z.string(), args }),
  event('agent.turn.completed', { messageId, outcome, message: z.optional(z.string()), error: z.optional(z.string()) }),
  event('agent.turn.started', { messageId, content: messageContent, mergedFrom }),
  event('agent.usage', {
    provider: z.string(),
    model: z.string(),
    inputTokens: z.number(),
    inputCachedTokens: z.number(),
    cacheWriteTokens: z.optional(z.number()),
    outputTokens: z.number(),
    reasoningTokens: z.number(),
    totalTokens: z.number(),
    audioInputTokens: z.optional(z.number()),
    audioOutputTokens: z.optional(z.number()),
    costUnits: z.number(),
    costUnitType: z.enum(['requests', 'tokens']),
    cost: z.optional(z.number()),
    currency: z.optional(z.string()),
    contextWindow: z.optional(z.number()),
    duration: z.optional(z.number()),
    serviceTier: z.optional(z.string()),
    quota: z.optional(
      z.object({
        type: z.string(),
        limit: z.number(),
        used: z.number(),
        overage: z.number(),
        resetDate: z.optional(z.string()),
      }),
    ),
  }),
  event('agent.user_message.acknowledged', { messageId, mergedFrom }),
  event('agent.user_message.completed', {
    messageId,
    outcome,
    error: z.optional(z.string()),
    supersededBy: z.optional(z.string()),
    mergedInto: z.optional(z.string()),
  }),
  event('agent.user_message.sent', {
    messageId,
    content: messageContent,
    deliveryMode,
  }),
] as const;

/** The 7 requests, each with its response. */
export const requestSubjects = [
  request(
    'agent.credential.change',
    z.object({
      ...base,
      adapterSessionId: z.optional(z.string()),
      providerConfigId: z.string(),
      definitionId: z.string(),
      changeSequence: z.number(),
      credentialRefs: strings,
    }),
    z.object({ success: z.boolean() }),
  ),
  request(
    'agent.cwd.change',
    z.object({ ...base, newCwd: z.string(), skipWarning: z.optional(z.boolean()) }),
    z.object({ success: z.boolean(), previousCwd: z.optional(z.string()), reason: z.optional(z.string()) }),
  ),
  request(
    'agent.getCapabilities',
    z.object({ agentId: z.string() }),
    z.object({ capabilities: z.array(z.string()), nativeTools: z.array(z.string()), model: z.optional(z.string()) }),
  ),
  request(
    'agent.model.change',
    z.object({
      ...base,
      newModel: z.optional(z.string()),
      reasoningEffort: z.optional(effort),
      skipWarning: z.optional(z.boolean()),
      providerContext: z.optional(
        z.object({
          providerConfigId: z.string(),
          definitionId: z.string(),
          credentialRefs: strings,
          endpointOverrides: z.optional(
            z.object({ anthropic: z.optional(z.string()), openai: z.optional(z.string()) }),
          ),
          credentialEnvVars: z.optional(strings),
          ambientCredentialEnvVars: z.optional(z.array(z.string())),
        }),
      ),
    }),
    z.object({
      success: z.boolean(),
      model: z.optional(z.string()),
      reason: z.optional(z.string()),
      swapped: z.optional(z.boolean()),
      appliedReasoningEffort: z.optional(effort),
      supportedReasoningLevels: z.optional(
        z.object({
          none: effortLevel,
          low: effortLevel,
          medium: effortLevel,
          high: effortLevel,
          'extra-high': effortLevel,
        }),
      ),
    }),
  ),
  request('agent.sendMessage', sendMessageRequest, z.object({ messageId })),
  request(
    'agent.toolApprove',
    z.object({
      ...base,
      sessionId: z.string(),
      toolCallId,
      toolName: z.optional(z.string()),
      args,
      reasoning: z.optional(z.string()),
    }),
    toolApproveResponse,
  ),
  request(
    'agent.validateModelChange',
    z.object({ agentId: z.string(), currentModel: z.string(), nextModel: z.string() }),
    z.object({ proceed: z.boolean(), requestEditHistory: z.optional(z.boolean()) }),
  ),
] as const;

/** Cancels the message that it names, or else the running one. The page lacks it; upstream added the subject later. */
export const interruptSubject = request(
  'agent.interrupt',
  z.object({ agentId: z.string(), messageId: z.optional(z.string()) }),
  z.object({ success: z.boolean(), reason: z.optional(z.string()) }),
);

export const makaioEvent = z.discriminatedUnion('subject', [...eventSubjects, ...requestSubjects]);

/** One message on the bus: an event, a request, or a request with its response. */
export type MakaioEvent = z.infer<typeof makaioEvent>;
export type Subject = MakaioEvent['subject'];
export type EventSubject = z.infer<(typeof eventSubjects)[number]>['subject'];
export type RequestSubject = z.infer<(typeof requestSubjects)[number]>['subject'];
export type Payload<Name extends Subject> = Extract<MakaioEvent, { subject: Name }>['payload'];
export type Response<Name extends RequestSubject> = NonNullable<
  Extract<z.infer<(typeof requestSubjects)[number]>, { subject: Name }>['response']
>;

export type Identity = z.infer<typeof identity>;
export type MessageBlock = z.infer<typeof messageBlock>;
export type MessageContent = z.infer<typeof messageContent>;
export type MessageOutcome = z.infer<typeof outcome>;
export type ToolApproveResponse = z.infer<typeof toolApproveResponse>;
