import { bodyOf, ownKey } from '../../formats/carried.js';
import {
  compact,
  extended,
  formOf,
  isInterruption,
  type JsonObject,
  noted,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Step,
  type Table,
} from '../../kit.js';
import { type carriedTypes, marked } from './conventions.js';
import { fails, runEnded, subagentEnded, subagentStarted } from './encodeBounds.js';
import { type Bracket, type RunScope, timed } from './encodeRun.js';
import { TextWriter } from './encodeText.js';
import { ToolWriter } from './encodeTools.js';
import type { AgUiEvent } from './schema.js';

/** The run event that something is written for, which gives its time. */
type Cause = { readonly at?: number };
type AgentEvent = Extract<AgUiEvent, { subagentRunId?: string }>;

export type Loose = RunEventOf<'state' | 'notice' | 'custom' | 'native'>;
export type AgentOutput = Pick<AgentWriter, 'tag' | 'write' | 'sign' | 'bracket'>;

/** Writes the run of one agent. A sub-agent's events are those of any other, with its `subagentRunId`. */
export class AgentWriter {
  readonly scope: RunScope;
  readonly tag: string | undefined;
  private readonly run: RunState;
  private readonly parent: AgentWriter | undefined;
  private readonly calls: ToolWriter;
  private readonly text: TextWriter;

  /** The rows for events that may have fallen between runs, and waited for this one. */
  readonly looseRows: Table<Loose, 'type'> = {
    notice: (event) => this.carry(event),
    state: (event) => {
      this.scope.start();
      const change = this.scope.thread.state.write(event);
      if (change) this.write(change, event);
      else this.carry(event);
    },
    custom: (event) => this.write({ type: 'CUSTOM', name: event.name, value: event.data ?? null }, event),
    native: (event) => this.scope.thread.expect(event) || this.native(event.event),
  };

  readonly rows: RunTable = {
    'run.start': (event) => this.start(event),
    input: (event) => this.text.input(event) || this.carry(event),
    'step.start': (event, step) => {
      this.calls.endCut();
      this.text.startStep();
      this.step('STEP_STARTED', event, step);
    },
    'response.end': (event, step) => {
      if (!isInterruption(event.stop)) this.calls.endCut();
      this.step('STEP_FINISHED', event, step);
    },
    'step.end': (event) => (event.abandoned || event.model || event.provider) && this.carry(event),
    usage: (event) => {
      const { step } = this.run;
      const listed = formOf(event).listed ? event : undefined;
      const { provider, model } = listed ?? step ?? event;
      this.scope.usage.add(provider, model, event.usage);
      this.carry(event);
    },

    'text.start': (_, part) => this.text.start(part),
    'text.delta': (event, part) =>
      this.write({ type: 'TEXT_MESSAGE_CONTENT', messageId: this.text.idOf(part), delta: event.text }, event),
    'text.end': (event, part) => this.text.end(event, part),
    'reasoning.start': (_, part) => this.text.start(part),
    'reasoning.delta': (event, part) =>
      this.write({ type: 'REASONING_MESSAGE_CONTENT', messageId: this.text.idOf(part), delta: event.text }, event),
    'reasoning.end': (event, part) => this.text.end(event, part),
    signature: (event, block) => {
      if (block.kind === 'call') this.sign('tool-call', this.calls.idOf(block), event.signature, event);
      else this.sign('message', this.text.idOf(block), event.signature, event, event.redacted);
    },

    'tool.input.start': (_, call) => this.calls.start(call),
    'tool.input.delta': (event, call) =>
      this.write({ type: 'TOOL_CALL_ARGS', toolCallId: this.calls.idOf(call), delta: event.text }, event),
    'tool.input.cut': (_, call) => this.calls.cut(call),
    'tool.call': (event, call) => this.calls.request(event, call),
    'approval.request': (event, call) => this.carry({ ...event, call: this.calls.idOf(call) }),
    'approval.decision': (event, call) => event.implied || this.carry({ ...event, call: this.calls.idOf(call) }),
    // Only a start with other arguments is news.
    'tool.start': (event, call) => event.args !== undefined && this.carry({ ...event, id: this.calls.idOf(call) }),
    'tool.progress': (event, call) => this.carry({ ...event, id: this.calls.idOf(call) }),
    'tool.result': (event, call) => this.calls.result(event, call),

    plan: (event) => this.carry(event),
    source: (event) => this.carry(event),
    file: (event) => this.carry(event),
    echo: (event) => this.scope.thread.expect(event) || this.echo(event),
    'run.end': (event) => this.end(event),
    ...this.looseRows,
  };

  constructor(scope: RunScope, run: RunState, parent: AgentWriter | undefined) {
    this.scope = scope;
    this.run = run;
    this.parent = parent;
    this.tag = parent && scope.subagentId(noted(formOf(run.start).subagentRunId));
    this.calls = new ToolWriter(scope, run, this);
    this.text = new TextWriter(scope, this.calls, this);
  }

  write(event: AgentEvent, cause: Cause): void {
    this.scope.emit(this.stamp(event, cause));
  }

  sign(subtype: 'message' | 'tool-call', entityId: string, encryptedValue: string, cause: Cause, redacted?: boolean) {
    const metadata = marked({ redacted });
    this.write(compact({ type: 'REASONING_ENCRYPTED_VALUE', subtype, entityId, encryptedValue, metadata }), cause);
  }

  bracket(event: Bracket, cause: Cause): void {
    this.scope.bracket(this.stamp(event, cause));
  }

  private stamp<Event extends AgentEvent>(event: Event, { at }: Cause): Event {
    return timed(this.tag === undefined ? event : extended(event, { subagentRunId: this.tag }), at);
  }

  /** Writes a run event as a `CUSTOM` one, unless its AG-UI source listed it in another, as it will be again. */
  private carry(event: RunEventOf<(typeof carriedTypes)[number]>): void {
    if (!formOf(event).listed)
      this.write({ type: 'CUSTOM', name: `${ownKey}.${event.type}`, value: bodyOf(event) }, event);
  }

  private start(event: RunEventOf<'run.start'>): void {
    const { parent, scope, tag } = this;
    // The request that RUN_STARTED repeats follows in the same tick.
    if (!parent || tag === undefined) return formOf(event).hasInput ? undefined : scope.start();
    const call = parent.run.calls.get(event.parent?.call ?? '');
    this.write(subagentStarted(event, tag, parent.tag, call && parent.calls.idOf(call)), event);
  }

  private end(event: RunEventOf<'run.end'>): void {
    const { scope, calls, tag } = this;
    // RUN_ERROR is the one ending that may leave things open.
    if (!fails(event) || tag !== undefined) {
      calls.endCut();
      scope.closeBrackets(tag);
    }
    const interrupts = calls.interrupts();
    for (const interrupt of interrupts) scope.interrupts.push(interrupt);
    const last =
      tag === undefined ? runEnded(event, scope, calls.pending()) : subagentEnded(event, scope, tag, interrupts);
    scope.emit(timed(compact(last), event.at));
  }

  /** A step is a model's response. A run that came from AG-UI has the steps that its source gave it, and no more. */
  private step(type: 'STEP_STARTED' | 'STEP_FINISHED', event: RunEventOf<'step.start' | 'response.end'>, step: Step) {
    const stepName = noted(formOf(step.start).stepName) ?? `step-${step.index + 1}`;
    const wanted = formOf(step.start).stepName !== undefined || !this.scope.thread.out.isOwn(this.run);
    if (wanted) this.bracket({ type, stepName, metadata: { [ownKey]: bodyOf(event) } }, event);
  }

  private native(given: JsonObject): void {
    // It was an AG-UI event when it came, of a known type or a newer one.
    const event = given as AgentEvent;
    if (event.type !== 'STEP_STARTED' && event.type !== 'STEP_FINISHED') return this.write(event, {});
    const { subagentRunId: _, ...step } = event;
    this.bracket(step, {});
  }

  private echo(event: RunEventOf<'echo'>): void {
    const { scope } = this;
    const { span: type, messageId, sources } = formOf(event);
    if ((type === 'REASONING_START' || type === 'REASONING_END') && typeof messageId === 'string') {
      this.bracket({ type, messageId }, event);
    } else if (event.extra?.fields?.input) scope.start(event);
    else if (sources)
      scope.emit(timed({ type: 'MESSAGES_SNAPSHOT', messages: scope.ledger.messages(event) }, event.at));
  }
}
