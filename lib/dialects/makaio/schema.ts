// The 30 `agent.*` subjects of @makaio/contracts, as the published subject page gives them: 23 events, 7 requests.
import * as z from 'zod';
import { json, jsonObject, typed } from '../../kit.js';

const source = z.discriminatedUnion('type', [
  typed('base64', { data: z.string(), mimeType: z.string() }),
  typed('url', { url: z.string(), mimeType: z.string().optional() }),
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
    displayName: z.string().optional(),
  }),
  typed('reasoning', { content: z.string(), metadata: jsonObject.optional() }),
  typed('tool_call', { toolCallId: z.string(), name: z.string(), args: jsonObject }),
  typed('tool_output', { toolCallId: z.string(), output: z.string(), isError: z.boolean().optional() }),
]);

const role = z.enum(['user', 'assistant', 'system']);
export const messageContent = z.object({ role, blocks: z.array(messageBlock), message: z.string().optional() });
const messageInput = z.object({ blocks: z.union([messageBlock, z.array(messageBlock)]), role: role.optional() });

export const outcome = z.enum(['completed', 'error', 'superseded', 'merged', 'cancelled', 'rejected']);
export const errorCategory = z.enum(['rate_limit', 'auth', 'model_unavailable', 'quota_exceeded']);
export const deliveryMode = z.enum(['enqueue', 'replace', 'immediate']);
const effort = z.enum(['none', 'low', 'medium', 'high', 'extra-high']);
const effortLevel = z.union([z.string(), z.number()]).optional();
const stepType = z.enum(['text', 'reasoning', 'tool_use']);
const strings = z.record(z.string(), z.string());

/** Who is speaking, and to which user message. Nearly every payload starts with these. */
export const identity = z.object({
  agentId: z.string(),
  adapterId: z.string(),
  adapterName: z.string(),
  adapterSessionId: z.string(),
  sessionId: z.string().optional(),
  clientId: z.string().optional(),
  providerConfigId: z.string().optional(),
  /** The user message being answered. Assistant messages have no id. */
  messageId: z.string().optional(),
  turnId: z.string().optional(),
});

const base = { ...identity.shape, occurredAt: z.number().optional() };
const messageId = z.string();
const toolCallId = z.string();
const args = jsonObject.optional();
const mergedFrom = z.array(z.string()).optional();

const event = <const Subject extends string, Shape extends z.ZodRawShape>(subject: Subject, shape: Shape) =>
  z.object({ subject: z.literal(subject), payload: z.object(base).extend(shape) });

/** A record with `response` is the answer to the request that it repeats, and not a second request. */
const request = <const Subject extends string, Payload extends z.ZodObject, Response extends z.ZodType>(
  subject: Subject,
  payload: Payload,
  response: Response,
) => z.object({ subject: z.literal(subject), payload, response: response.optional() });

export const toolApproveResponse = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('allow'),
    updatedInput: jsonObject.optional(),
    updatedPermissions: z.array(json).optional(),
  }),
  z.object({ action: z.literal('deny'), message: z.string(), shouldAbort: z.boolean().optional() }),
]);

export const sendMessageRequest = z.object({
  agentId: z.string(),
  adapterId: z.string(),
  message: z.union([z.string(), messageInput]),
  deliveryMode: z.enum(['enqueue', 'immediate']).optional(),
  messageId: z.string().optional(),
  sessionId: z.string().optional(),
  turnId: z.string().optional(),
  responseSchema: jsonObject.optional(),
  sessionContext: z
    .object({
      messageHistory: z.array(messageInput).optional(),
      hasNewTransforms: z.boolean().optional(),
      hasCompression: z.boolean().optional(),
      extractedContext: json.optional(),
      isFirstTurn: z.boolean().optional(),
      hasConnectorSwap: z.boolean().optional(),
      turnContext: jsonObject.optional(),
    })
    .optional(),
});

/** The 23 fire-and-forget subjects. */
export const eventSubjects = [
  event('agent.complete', {
    messageId,
    outcome: outcome.optional(),
    message: z.string().optional(),
    error: z.string().optional(),
    errorCategory: errorCategory.optional(),
  }),
  event('agent.contextWindow.updated', {
    currentTokens: z.number(),
    maxTokens: z.number(),
    cachedTokens: z.number().optional(),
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
    previousReasoningEffort: effort.optional(),
    newReasoningEffort: effort.optional(),
  }),
  event('agent.reasoning', { content: z.string() }),
  event('agent.reasoning_delta', { content: z.string() }),
  event('agent.session.closed', { reason: z.string().optional() }),
  event('agent.started', { model: z.string().nullable(), cwd: z.string().nullable() }),
  event('agent.step.finished', { stepType, blockIndex: z.number(), content: messageBlock }),
  event('agent.step.started', {
    stepType,
    blockIndex: z.number(),
    blockData: z
      .discriminatedUnion('type', [
        typed('tool_use', { toolName: z.string(), toolCallId }),
        typed('reasoning', {}),
        typed('text', {}),
      ])
      .optional(),
    content: messageBlock.optional(),
  }),
  event('agent.tool.completed', {
    toolCallId,
    toolName: z.string(),
    args,
    result: z.union([z.string(), jsonObject, z.array(jsonObject)]),
    success: z.boolean().optional(),
  }),
  event('agent.tool.output', { toolCallId, toolName: z.string().optional(), args, output: z.string() }),
  event('agent.tool.started', { toolCallId, toolName: z.string() }),
  event('agent.tool.use', { toolCallId, toolName: z.string(), args }),
  event('agent.turn.completed', { messageId, outcome, message: z.string().optional(), error: z.string().optional() }),
  event('agent.turn.started', { messageId, content: messageContent, mergedFrom }),
  event('agent.usage', {
    provider: z.string(),
    model: z.string(),
    inputTokens: z.number(),
    inputCachedTokens: z.number(),
    cacheWriteTokens: z.number().optional(),
    outputTokens: z.number(),
    reasoningTokens: z.number(),
    totalTokens: z.number(),
    audioInputTokens: z.number().optional(),
    audioOutputTokens: z.number().optional(),
    costUnits: z.number(),
    costUnitType: z.enum(['requests', 'tokens']),
    cost: z.number().optional(),
    currency: z.string().optional(),
    contextWindow: z.number().optional(),
    duration: z.number().optional(),
    serviceTier: z.string().optional(),
    quota: z
      .object({
        type: z.string(),
        limit: z.number(),
        used: z.number(),
        overage: z.number(),
        resetDate: z.string().optional(),
      })
      .optional(),
  }),
  event('agent.user_message.acknowledged', { messageId, mergedFrom }),
  event('agent.user_message.completed', {
    messageId,
    outcome,
    error: z.string().optional(),
    supersededBy: z.string().optional(),
    mergedInto: z.string().optional(),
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
      adapterSessionId: z.string().optional(),
      providerConfigId: z.string(),
      definitionId: z.string(),
      changeSequence: z.number(),
      credentialRefs: strings,
    }),
    z.object({ success: z.boolean() }),
  ),
  request(
    'agent.cwd.change',
    z.object({ ...base, newCwd: z.string(), skipWarning: z.boolean().optional() }),
    z.object({ success: z.boolean(), previousCwd: z.string().optional(), reason: z.string().optional() }),
  ),
  request(
    'agent.getCapabilities',
    z.object({ agentId: z.string() }),
    z.object({ capabilities: z.array(z.string()), nativeTools: z.array(z.string()), model: z.string().optional() }),
  ),
  request(
    'agent.model.change',
    z.object({
      ...base,
      newModel: z.string().optional(),
      reasoningEffort: effort.optional(),
      skipWarning: z.boolean().optional(),
      providerContext: z
        .object({
          providerConfigId: z.string(),
          definitionId: z.string(),
          credentialRefs: strings,
          endpointOverrides: z.object({ anthropic: z.string().optional(), openai: z.string().optional() }).optional(),
          credentialEnvVars: strings.optional(),
          ambientCredentialEnvVars: z.array(z.string()).optional(),
        })
        .optional(),
    }),
    z.object({
      success: z.boolean(),
      model: z.string().optional(),
      reason: z.string().optional(),
      swapped: z.boolean().optional(),
      appliedReasoningEffort: effort.optional(),
      supportedReasoningLevels: z
        .object({
          none: effortLevel,
          low: effortLevel,
          medium: effortLevel,
          high: effortLevel,
          'extra-high': effortLevel,
        })
        .optional(),
    }),
  ),
  request('agent.sendMessage', sendMessageRequest, z.object({ messageId })),
  request(
    'agent.toolApprove',
    z.object({
      ...base,
      sessionId: z.string(),
      toolCallId,
      toolName: z.string().optional(),
      args,
      reasoning: z.string().optional(),
    }),
    toolApproveResponse,
  ),
  request(
    'agent.validateModelChange',
    z.object({ agentId: z.string(), currentModel: z.string(), nextModel: z.string() }),
    z.object({ proceed: z.boolean(), requestEditHistory: z.boolean().optional() }),
  ),
] as const;

/** Cancels the message that it names, or else the running one. The page lacks it; upstream added the subject later. */
export const interruptSubject = request(
  'agent.interrupt',
  z.object({ agentId: z.string(), messageId: z.string().optional() }),
  z.object({ success: z.boolean(), reason: z.string().optional() }),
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
