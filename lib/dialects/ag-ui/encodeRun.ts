import {
  compact,
  extended,
  fieldsOf,
  formOf,
  type Json,
  type JsonObject,
  noted,
  type RunEventOf,
  type RunState,
  unknownName,
} from '../../kit.js';
import { marked } from './conventions.js';
import { Ledger } from './encodeMessages.js';
import type { Thread } from './encodeThread.js';
import type { AgUiEvent, AgUiEventOf, Interrupt, RunAgentInput } from './schema.js';
import { UsageTotals } from './usage.js';

export type Bracket = AgUiEventOf<'STEP_STARTED' | 'STEP_FINISHED' | 'REASONING_START' | 'REASONING_END'>;

export function timed<Event extends AgUiEvent>(event: Event, at: number | undefined): Event {
  return at === undefined ? event : extended(event, { timestamp: Math.round(at) });
}

/** One AG-UI run: what its agent and the sub-agents share, and the events that open and close it. */
export class RunScope {
  readonly thread: Thread;
  readonly ledger = new Ledger();
  readonly usage = new UsageTotals();
  readonly interrupts: Interrupt[] = [];
  /** Which agent each message id belongs to. A client refuses to let it change hands. */
  private readonly owners = new Map<string, string | undefined>();
  private readonly subagents = new Set<string>();
  /** For each step and reasoning span that is open, the event that ends it. */
  private readonly brackets = new Map<string, Bracket>();
  private readonly run: RunState;
  private readonly threadId: string;
  private readonly runId: string;
  private readonly givenRunId: string | undefined;
  private readonly onStart: () => void;
  isStarted = false;

  constructor(thread: Thread, run: RunState, onStart: () => void) {
    const { threadId, runId } = formOf(run.start);
    this.thread = thread;
    this.run = run;
    this.onStart = onStart;
    this.givenRunId = thread.nextRunId();
    this.runId = this.givenRunId ?? noted(runId) ?? run.id;
    this.threadId = thread.options.threadId ?? run.start.session ?? noted(threadId) ?? unknownName;
  }

  /** Writes `RUN_STARTED`, once. `request` is the echo of the request that the source repeated in it. */
  start(request?: RunEventOf<'echo'>): void {
    if (this.isStarted) return;
    this.isStarted = true;
    const { threadId, runId, thread } = this;
    const { start } = this.run;
    const form = formOf(start);
    // It was a valid request when it came.
    const input =
      request && ({ ...fieldsOf(request, 'input'), messages: this.ledger.messages(request) } as RunAgentInput);
    const protocolVersion = form.runId === undefined ? '1.0' : noted(form.protocolVersion);
    const details = {
      protocolVersion,
      parentRunId: noted(form.parentRunId),
      input,
      metadata: marked({ agent: start.agent }),
    };
    thread.state.startRun(input?.state);
    thread.emit(timed(compact({ type: 'RUN_STARTED', threadId, runId, ...details }), start.at));
    this.onStart();
  }

  emit(event: AgUiEvent): void {
    if (!this.isStarted) this.start();
    this.thread.emit(event);
  }

  mint(): string {
    return this.thread.mint(this.runId);
  }

  /** The source's own id for a message, unless another agent has it. */
  messageId(wanted: string | undefined, tag: string | undefined): string {
    if (wanted === undefined || (this.owners.has(wanted) && this.owners.get(wanted) !== tag)) return this.mint();
    this.owners.set(wanted, tag);
    return wanted;
  }

  subagentId(wanted: string | undefined): string {
    const id = wanted === undefined || this.subagents.has(wanted) ? this.mint() : wanted;
    this.subagents.add(id);
    return id;
  }

  /** Writes the start or the end of a step or a span, unless it repeats one. */
  bracket(event: Bracket): void {
    const { subagentRunId } = event;
    const closing: Bracket =
      'stepName' in event
        ? { type: 'STEP_FINISHED', stepName: event.stepName, subagentRunId }
        : { type: 'REASONING_END', messageId: event.messageId, subagentRunId };
    const key = JSON.stringify('stepName' in event ? closing : event.messageId);
    const opened = this.brackets.get(key);
    const opens = event.type !== closing.type;
    if (opens ? opened : !opened || opened.subagentRunId !== subagentRunId) return;
    if (opens) this.brackets.set(key, closing);
    else this.brackets.delete(key);
    this.emit(event);
  }

  /** Ends the steps and spans that an agent left open, the innermost first. */
  closeBrackets(tag: string | undefined): void {
    const open = [...this.brackets.values()].filter(({ subagentRunId }) => subagentRunId === tag);
    for (const closing of open.reverse()) this.bracket(compact(closing));
  }

  /** The `result` of an ending that came from AG-UI. */
  resultOf(end: RunEventOf<'run.end'>): Json | undefined {
    const repeats = noted(formOf(end).repeats);
    return repeats === undefined ? end.extra?.fields?.result : this.ledger.textOf('text', repeats);
  }

  finish(end: RunEventOf<'run.end'>, pendingToolCallIds: string[]): AgUiEvent {
    const form = formOf(end);
    const threadId = this.thread.options.threadId ?? noted(form.threadId) ?? this.threadId;
    const runId = this.givenRunId ?? noted(form.runId) ?? this.runId;
    const outcome = this.outcomeOf(end, form, pendingToolCallIds);
    return compact({
      type: 'RUN_FINISHED',
      threadId,
      runId,
      outcome,
      result: this.resultOf(end),
      usage: this.usage.write(),
    });
  }

  private outcomeOf(end: RunEventOf<'run.end'>, form: JsonObject, pendingToolCallIds: string[]): Outcome {
    if (end.outcome === 'aborted') return { type: 'cancelled' };
    // These were valid when they came: the interrupts that are about no call, and an outcome with no interrupts.
    const interrupts = [...this.interrupts, ...((end.extra?.fields?.interrupts ?? []) as Interrupt[])];
    if (interrupts.length > 0) return { type: 'interrupt', interrupts };
    if (form.finished) return form.outcome as Outcome;
    return pendingToolCallIds.length > 0 ? { type: 'success', pendingToolCallIds } : { type: 'success' };
  }
}

type Outcome = AgUiEventOf<'RUN_FINISHED'>['outcome'];
