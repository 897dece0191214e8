import type { RunEvent, RunEventOf } from '../../../lib/events/schema.js';
import { copyJson } from '../../../lib/json.js';
import { defaultLimits } from '../../../lib/limits.js';
import type { ScriptEvent } from '../script/actor.js';
import { quietLifecycle } from '../script/performance.js';
import type { CallPlan, PartPlan, RunPlan, StepPlan } from './plans.js';

type Start = Pick<RunEventOf<'run.start'>, 'session' | 'agent' | 'parent'>;

const when = (condition: unknown, event: ScriptEvent): ScriptEvent[] => (condition ? [event] : []);

/** Merges sequences, keeping the order within each. With no choices, they follow one another. */
export function interleave<Item>(sequences: readonly Item[][], choices: readonly number[] = []): Item[] {
  const left = sequences.filter((sequence) => sequence.length > 0).map((sequence) => sequence.toReversed());
  const merged: Item[] = [];
  while (left.length > 0) {
    const turn = (choices[merged.length % choices.length] ?? 0) % left.length;
    const sequence = left[turn] ?? [];
    merged.push(...sequence.splice(-1));
    if (sequence.length === 0) left.splice(turn, 1);
  }
  return merged;
}

function partEvents({ kind, deltas, signature }: PartPlan, id: string): ScriptEvent[] {
  return [
    { type: `${kind}.start`, id },
    ...deltas.map((text): ScriptEvent => ({ type: `${kind}.delta`, id, text })),
    ...(signature ? [{ type: 'signature', of: kind, id, signature } as const] : []),
    { type: `${kind}.end`, id },
  ];
}

function callEvents({ args, server, signature, streamed, cut, ...plan }: CallPlan, id: string): ScriptEvent[] {
  const malformed = plan.malformed && '{"re":"\\d"}';
  const text = malformed ?? JSON.stringify(args);
  const call = { type: 'tool.call', id, name: 'tool', args, signature, malformed, server } as const;
  if (!streamed) return [call];
  return [
    { type: 'tool.input.start', id, name: 'tool', server },
    { type: 'tool.input.delta', id, text: text.slice(0, 4) },
    { type: 'tool.input.delta', id, text: text.slice(4) },
    cut ? { type: 'tool.input.cut', id } : call,
  ];
}

function toolEvents(plan: CallPlan, id: string, run: string): ScriptEvent[] {
  const { approval, child, result } = plan;
  if (plan.streamed && plan.cut) return when(result, { type: 'tool.result', id, status: 'failed', content: [] });
  const asking = when(approval, { type: 'approval.request', id: `ask-${id}`, call: id });
  if (approval === 'unanswered') return asking;
  if (approval) asking.push({ type: 'approval.decision', id: `ask-${id}`, call: id, verdict: approval });
  if (approval === 'deny') return [...asking, { type: 'tool.result', id, status: 'denied', content: [] }];
  return [
    ...asking,
    ...when(plan.started, { type: 'tool.start', id }),
    ...plan.progress.map((update): ScriptEvent => ({ type: 'tool.progress', id, ...update })),
    ...(child ? runEvents(child, `${id}-child`, { parent: { run, call: id } }) : []),
    ...(result ? [{ type: 'tool.result', id, ...result } as const] : []),
  ];
}

function stepEvents({ usage, input, ...step }: StepPlan, name: string, run: string): ScriptEvent[] {
  const spent = (at: StepPlan['usageAt']) => (usage ? when(step.usageAt === at, { type: 'usage', usage }) : []);
  const blocks = step.blocks.map((block, index) => ({ block, id: `${name}-${index}` }));
  const calls = blocks.flatMap(({ block, id }) => (block.kind === 'call' ? { call: block, id } : []));
  const tools = (server: true | undefined) =>
    calls.filter(({ call }) => call.server === server).map(({ call, id }) => toolEvents(call, id, run));
  const written = blocks.map(({ block, id }) =>
    block.kind === 'call' ? callEvents(block, id) : partEvents(block, id),
  );
  const failed = step.stop === 'error';
  return [
    ...when(input, { type: 'input', role: 'user', content: input ?? [] }),
    { type: 'step.start', model: 'model-1' },
    ...spent('first'),
    ...interleave(written, step.shuffle),
    ...tools(true).flat(),
    ...spent('response'),
    {
      type: 'response.end',
      stop: !failed && calls.some(({ call }) => call.streamed && call.cut) ? 'length' : step.stop,
      error: failed ? { message: 'Overloaded' } : undefined,
    },
    ...(failed ? [] : interleave(tools(undefined), step.shuffle)),
    ...(step.aside ? [step.aside] : []),
    ...spent('tools'),
    { type: 'step.end', abandoned: failed || undefined },
    ...spent('after'),
  ];
}

/** The events of a plan. A failure breaks them off, so they need {@link closed}. */
export function runEvents({ inputs, steps, ending, reach }: RunPlan, run: string, start: Start = {}): RunEvent[] {
  const body = [
    ...inputs.map((input): ScriptEvent => ({ type: 'input', ...input })),
    ...steps.flatMap((step, index) => stepEvents(step, `${run}-${index}`, run)),
  ];
  const events: ScriptEvent[] = [
    { type: 'run.start', ...start },
    ...(ending === 'completed' ? body : body.slice(0, Math.floor((body.length * reach) / 100))),
    { type: 'run.end', outcome: ending, error: ending === 'error' ? { message: 'Quota', code: 'auth' } : undefined },
  ];
  // A sub-agent's events already name their own run.
  return events.map((event) => ({ run, ...event }));
}

/** The same events, with whatever the failures left open closed. */
export function closed(events: readonly RunEvent[]): RunEvent[] {
  const output: RunEvent[] = [];
  const lifecycle = quietLifecycle((event) => output.push(event));
  for (const event of copyJson(events, defaultLimits)) lifecycle.push(event);
  return output;
}
