import * as z from 'zod';
import { json, jsonObject } from '../json.js';

/**
 * What the hub does not model, kept for a trip back to the same dialect. Neither half repeats content.
 * `fields` is data, and dropping it is a loss. `form` only says how the source laid things out.
 */
const extra = z.object({ dialect: z.string(), fields: jsonObject.optional(), form: jsonObject.optional() });

export const contentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal('native'), dialect: z.string(), block: jsonObject }),
]);

/** `input` includes both cache figures and `output` includes `reasoning`. Unknown is absent, never zero. */
export const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number().optional(),
  cacheWrite: z.number().optional(),
  reasoning: z.number().optional(),
  costUsd: z.number().optional(),
});

const failure = z.object({ message: z.string(), code: z.string().optional() });
const outcome = z.enum(['completed', 'error', 'aborted', 'truncated']);
const stopReason = z.enum(['end', 'tool-use', 'length', 'refusal', 'pause', 'error', 'aborted', 'truncated']);
const toolStatus = z.enum(['succeeded', 'failed', 'denied', 'cancelled']);

const id = z.string();
const source = { at: z.number().optional(), extra: extra.optional() };
const model = { model: z.string().optional(), provider: z.string().optional() };

const inRun = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), run: id, ...shape, ...source });
const anywhere = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), run: id.optional(), ...shape, ...source });

const partEnd = { id, cut: z.boolean().optional() };
const callName = { id, name: z.string(), sourceId: id.optional(), server: z.boolean().optional() };

/** The schema of {@link RunEvent}. `docs/architecture.md` describes each event. */
export const runEventSchema = z.discriminatedUnion('type', [
  inRun('run.start', {
    dialect: z.string().optional(),
    session: id.optional(),
    agent: id.optional(),
    parent: z.object({ run: id, call: id.optional() }).optional(),
    task: z.string().optional(),
    takes: z.array(id).optional(),
    continues: id.optional(),
  }),
  inRun('run.end', {
    outcome,
    error: failure.optional(),
    pending: z.object({ calls: z.array(id), approvals: z.array(id) }).optional(),
  }),
  anywhere('input', { role: z.enum(['user', 'system']), content: z.array(contentSchema), id: id.optional() }),

  inRun('step.start', model),
  inRun('response.end', {
    ...model,
    stop: stopReason.optional(),
    rawStop: z.string().optional(),
    error: failure.optional(),
  }),
  inRun('step.end', { ...model, abandoned: z.boolean().optional() }),
  inRun('usage', { ...model, usage: usageSchema }),

  inRun('text.start', { id }),
  inRun('text.delta', { id, text: z.string() }),
  inRun('text.end', partEnd),
  inRun('reasoning.start', { id }),
  inRun('reasoning.delta', { id, text: z.string() }),
  inRun('reasoning.end', partEnd),
  inRun('signature', {
    of: z.enum(['text', 'reasoning', 'call']),
    id,
    signature: z.string(),
    redacted: z.boolean().optional(),
  }),

  inRun('tool.input.start', callName),
  inRun('tool.input.delta', { id, text: z.string() }),
  inRun('tool.input.cut', { id }),
  inRun('tool.call', { ...callName, args: json, signature: z.string().optional(), malformed: z.string().optional() }),
  inRun('approval.request', { id, call: id, description: z.string().optional() }),
  inRun('approval.decision', {
    id,
    call: id,
    verdict: z.enum(['allow', 'deny', 'cancelled']),
    reason: z.string().optional(),
    args: jsonObject.optional(),
    implied: z.boolean().optional(),
  }),
  inRun('tool.start', { id, args: json.optional() }),
  inRun('tool.progress', {
    id,
    text: z.string().optional(),
    replace: z.boolean().optional(),
    details: json.optional(),
  }),
  inRun('tool.result', {
    id,
    status: toolStatus,
    content: z.array(contentSchema),
    data: json.optional(),
    details: json.optional(),
  }),

  inRun('plan', {
    text: z.string().optional(),
    items: z
      .array(z.object({ id: id.optional(), text: z.string(), status: z.enum(['pending', 'active', 'done']) }))
      .optional(),
  }),
  inRun('source', { url: z.string().optional(), title: z.string().optional() }),
  inRun('file', { url: z.string(), mimeType: z.string(), name: z.string().optional() }),
  anywhere('state', { name: z.string(), value: json }),
  anywhere('notice', { level: z.enum(['info', 'warn', 'error']), text: z.string() }),
  anywhere('custom', { name: z.string(), data: json.optional() }),
  anywhere('native', { dialect: z.string(), event: jsonObject }),
  anywhere('echo', {}),
]);

/** The hub: every dialect decodes into these events and encodes out of them. Plain, immutable JSON. */
export type RunEvent = z.infer<typeof runEventSchema>;
export type RunEventType = RunEvent['type'];
export type RunEventOf<Type extends RunEventType> = Extract<RunEvent, { type: Type }>;

/** The events that can also fall between runs. */
export type LooseEvent = RunEventOf<'input' | 'state' | 'notice' | 'custom' | 'native' | 'echo'>;

export type DeltaType = 'text.delta' | 'reasoning.delta' | 'tool.input.delta';

export function isDelta(type: string | undefined): type is DeltaType {
  return type === 'text.delta' || type === 'reasoning.delta' || type === 'tool.input.delta';
}

export type Content = z.infer<typeof contentSchema>;
export type Extra = z.infer<typeof extra>;
export type Failure = z.infer<typeof failure>;
export type Outcome = z.infer<typeof outcome>;
export type StopReason = z.infer<typeof stopReason>;
export type ToolStatus = z.infer<typeof toolStatus>;
export type Usage = z.infer<typeof usageSchema>;
