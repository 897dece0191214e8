// The events that open a sub-agent, and that close a sub-agent or a run.
import { compact, failureMessage, formOf, noted, type RunEventOf, unknownName } from '../../kit.js';
import { abortCode, marked } from './conventions.js';
import type { RunScope } from './encodeRun.js';
import type { AgUiEvent, AgUiEventOf, Interrupt } from './schema.js';

type End = RunEventOf<'run.end'>;
type SubagentOutcome = AgUiEventOf<'SUBAGENT_FINISHED'>['outcome'];

export const fails = ({ outcome }: End) => outcome === 'error' || outcome === 'truncated';

/** `callId` is the id on the wire of the call that started it, if its parent has that call. */
export function subagentStarted(
  start: RunEventOf<'run.start'>,
  subagentRunId: string,
  parentSubagentRunId: string | undefined,
  callId: string | undefined,
): AgUiEventOf<'SUBAGENT_STARTED'> {
  const form = formOf(start);
  return compact({
    type: 'SUBAGENT_STARTED',
    subagentRunId,
    name: start.agent ?? unknownName,
    description: start.task,
    parentSubagentRunId,
    parentToolCallId: callId ?? noted(form.parentToolCallId) ?? start.parent?.call,
    parentMessageId: noted(form.parentMessageId),
    metadata: marked({ session: start.session }),
  });
}

export function subagentEnded(
  end: End,
  scope: RunScope,
  subagentRunId: string,
  interrupts: readonly Interrupt[],
): AgUiEvent {
  if (end.outcome !== 'completed') {
    const reason = fails(end) ? failureOf(end) : { message: 'The sub-agent was cancelled.', code: abortCode };
    return { type: 'SUBAGENT_ERROR', subagentRunId, ...reason };
  }
  const form = formOf(end);
  // The source's own outcome was valid when it came.
  const given = form.finished ? (form.outcome as SubagentOutcome) : { type: 'success' as const };
  const suspended = { type: 'suspended' as const, interruptIds: interrupts.map(({ id }) => id) };
  const outcome = interrupts.length > 0 || (end.pending && !form.finished) ? suspended : given;
  return { type: 'SUBAGENT_FINISHED', subagentRunId, outcome, result: scope.resultOf(end) };
}

export function runEnded(end: End, scope: RunScope, pendingToolCallIds: string[]): AgUiEvent {
  return fails(end)
    ? { type: 'RUN_ERROR', ...failureOf(end), usage: scope.usage.write() }
    : scope.finish(end, pendingToolCallIds);
}

function failureOf(end: End) {
  const code = end.error?.code;
  return { message: failureMessage(end), code, metadata: marked({ failed: code === abortCode || undefined }) };
}
