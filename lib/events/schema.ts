import * as z from 'zod/mini';
import { json, jsonObject } from '../json.js';

/**
 * What the hub does not model, kept for a trip back to the same dialect. Neither half repeats content.
 * `fields` is data, and dropping it is a loss. `form` only says how the source laid things out.
 */
const extra = z.object({ dialect: z.string(), fields: z.optional(jsonObject), form: z.optional(jsonObject) });

export const contentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal('native'), dialect: z.string(), block: jsonObject }),
]);

/** `input` includes both cache figures and `output` includes `reasoning`. Unknown is absent, never zero. */
export const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.optional(z.number()),
  cacheWrite: z.optional(z.number()),
  reasoning: z.optional(z.number()),
  costUsd: z.optional(z.number()),
});

const failure = z.object({ message: z.string(), code: z.optional(z.string()) });
const outcome = z.enum(['completed', 'error', 'aborted', 'truncated']);
const stopReason = z.enum(['end', 'tool-use', 'length', 'refusal', 'pause', 'error', 'aborted', 'truncated']);
const toolStatus = z.enum(['succeeded', 'failed', 'denied', 'cancelled']);

const id = z.string();
const source = { at: z.optional(z.number()), extra: z.optional(extra) };
const model = { model: z.optional(z.string()), provider: z.optional(z.string()) };

const inRun = <const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), run: id, ...shape, ...source });
const anywhere = <const Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), run: z.optional(id), ...shape, ...source });

const partEnd = { id, cut: z.optional(z.boolean()) };
const callName = { id, name: z.string(), sourceId: z.optional(id), server: z.optional(z.boolean()) };

/** The schema of {@link RunEvent}. `docs/architecture.md` describes each event. */
export const runEventSchema = z.discriminatedUnion('type', [
  inRun('run.start', {
    dialect: z.optional(z.string()),
    session: z.optional(id),
    agent: z.optional(id),
    parent: z.optional(z.object({ run: id, call: z.optional(id) })),
    task: z.optional(z.string()),
    takes: z.optional(z.array(id)),
    continues: z.optional(id),
    resumes: z.optional(id),
  }),
  inRun('run.end', {
    outcome,
    error: z.optional(failure),
    pending: z.optional(z.object({ calls: z.array(id), approvals: z.array(id) })),
  }),
  anywhere('input', { role: z.enum(['user', 'system']), content: z.array(contentSchema), id: z.optional(id) }),

  inRun('step.start', model),
  inRun('response.end', {
    ...model,
    stop: z.optional(stopReason),
    rawStop: z.optional(z.string()),
    error: z.optional(failure),
  }),
  inRun('step.end', { ...model, abandoned: z.optional(z.boolean()) }),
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
    redacted: z.optional(z.boolean()),
  }),

  inRun('tool.input.start', callName),
  inRun('tool.input.delta', { id, text: z.string() }),
  inRun('tool.input.cut', { id }),
  inRun('tool.call', { ...callName, args: json, signature: z.optional(z.string()), malformed: z.optional(z.string()) }),
  inRun('approval.request', { id, call: id, description: z.optional(z.string()) }),
  inRun('approval.decision', {
    id,
    call: id,
    verdict: z.enum(['allow', 'deny', 'cancelled']),
    reason: z.optional(z.string()),
    args: z.optional(jsonObject),
    implied: z.optional(z.boolean()),
  }),
  inRun('tool.start', { id, args: z.optional(json) }),
  inRun('tool.progress', {
    id,
    text: z.optional(z.string()),
    replace: z.optional(z.boolean()),
    details: z.optional(json),
  }),
  inRun('tool.result', {
    id,
    status: toolStatus,
    content: z.array(contentSchema),
    data: z.optional(json),
    details: z.optional(json),
  }),

  inRun('plan', {
    text: z.optional(z.string()),
    items: z.optional(
      z.array(z.object({ id: z.optional(id), text: z.string(), status: z.enum(['pending', 'active', 'done']) })),
    ),
  }),
  inRun('source', { url: z.optional(z.string()), title: z.optional(z.string()) }),
  inRun('file', { url: z.string(), mimeType: z.string(), name: z.optional(z.string()) }),
  anywhere('state', { name: z.string(), value: json }),
  anywhere('notice', { level: z.enum(['info', 'warn', 'error']), text: z.string() }),
  anywhere('custom', { name: z.string(), data: z.optional(json) }),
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
