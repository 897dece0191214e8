import type { Carried } from '../../formats/carried.js';
import {
  aborted,
  completed,
  type Decoding,
  type Ending,
  failed,
  isJsonObject,
  type Json,
  type Notes,
  Recent,
  type RunWriter,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import { abortCode, marksOf, rememberedIds } from './conventions.js';
import { MessageReader } from './decodeMessages.js';
import { TextReader } from './decodeText.js';
import { ToolReader } from './decodeTools.js';
import type { AgUiEventOf, Interrupt, RunAgentInput, TokenUsage } from './schema.js';
import { readUsage } from './usage.js';

/** Reads one AG-UI run, with its sub-agents. Their events are flat, and name their owner by `subagentRunId`. */
export class RunReader {
  readonly top: RunWriter;
  readonly text: TextReader;
  readonly calls: ToolReader;
  readonly messages: MessageReader;
  /** The open reasoning spans: whose each is, and the latest message in it. */
  readonly spans = new Map<string, { readonly tag: string | undefined; latest?: string }>();
  private readonly stream: Decoding;
  private readonly seen: Recent<string, true>;
  private readonly subagents = new Map<string, RunWriter>();
  /** The sub-agents that no `SUBAGENT_FINISHED` will end, or that wait for their interrupts, with their notes. */
  private readonly lasting = new Map<RunWriter, Notes | undefined>();
  /** The call that each approval request is about, in this run and in the one before. */
  private readonly requests = new Map<string, string>();
  private readonly earlierRequests: ReadonlyMap<string, string> | undefined;
  private usageCarried = false;

  constructor(top: RunWriter, stream: Decoding, previous: RunReader | undefined) {
    previous?.messages.remember();
    this.top = top;
    this.stream = stream;
    this.seen = previous?.seen ?? new Recent(rememberedIds);
    this.earlierRequests = previous?.requests;
    this.text = new TextReader(this.runOf);
    this.calls = new ToolReader(this.runOf, previous?.calls);
    this.messages = new MessageReader(top, this.text, this.calls, this.seen);
  }

  /** The run that an event belongs to. AG-UI allows events of a sub-agent that it never announced. */
  readonly runOf = (tag: string | undefined): RunWriter => {
    if (tag === undefined) return this.top;
    const known = this.subagent(tag);
    if (known) return known;
    const run = this.startSubagent({ type: 'SUBAGENT_STARTED', subagentRunId: tag, name: '' });
    this.lasting.set(run, undefined);
    return run;
  };

  subagent(tag: string | undefined): RunWriter | undefined {
    const run = tag === undefined ? undefined : this.subagents.get(tag);
    return run?.isOpen ? run : undefined;
  }

  startSubagent(event: AgUiEventOf<'SUBAGENT_STARTED'>): RunWriter {
    const { subagentRunId, name, description: task, parentToolCallId = '', parentMessageId } = event;
    const known = this.subagent(subagentRunId);
    if (known) {
      known.report.repair('stray-event', 'A sub-agent that had begun was started; the start was dropped.');
      return known;
    }
    const parent = this.subagent(event.parentSubagentRunId) ?? this.top;
    const asked = this.calls.asked.get(parentToolCallId);
    const call = asked?.run === parent ? asked.call.id : undefined;
    const form = { subagentRunId, parentMessageId, parentToolCallId: event.parentToolCallId };
    const lane = this.stream.lane({ parent, agent: unlessUnknown(name), task, call });
    const run = lane.start({ session: marksOf(event).session, form });
    this.subagents.set(subagentRunId, run);
    return run;
  }

  endSubagent(event: AgUiEventOf<'SUBAGENT_FINISHED' | 'SUBAGENT_ERROR'>): void {
    const run = this.subagent(event.subagentRunId);
    if (!run) return this.top.report.repair('stray-event', 'A sub-agent that was not open was ended.');
    this.text.flush(run);
    if (event.type === 'SUBAGENT_ERROR') return run.end(failureOf(event));
    const { outcome } = event;
    const notes = this.resultNotes(event.result, run, { outcome });
    // The requests that it is suspended on come with RUN_FINISHED, and belong to its run.
    const waits = outcome?.type === 'suspended' && !outcome.interruptIds?.every((id) => this.requests.has(id));
    if (!waits) return run.end(completed, notes);
    run.endsAs = completed;
    this.lasting.set(run, notes);
  }

  /** The request that started the run: its prompt, and its answers to what the previous run left open. */
  request({ messages, ...input }: RunAgentInput): void {
    for (const { interruptId: id, status, payload } of input.resume ?? []) {
      const { approved, editedArgs } = isJsonObject(payload) ? payload : { approved: payload, editedArgs: undefined };
      const answer = approved === true ? 'allow' : approved === false ? 'deny' : undefined;
      const verdict = status === 'cancelled' ? status : answer;
      const call = this.earlierRequests?.get(id);
      const asked = verdict && call !== undefined ? this.calls.resolve(call, undefined) : undefined;
      const args = verdict === 'allow' && isJsonObject(editedArgs) ? editedArgs : undefined;
      if (verdict)
        asked?.run.emit({ type: 'approval.decision', id, call: asked.call.id, verdict, args, form: { listed: true } });
    }
    const { fields, form } = this.messages.request(messages);
    this.top.emit({ type: 'echo', fields: { ...fields, input }, form });
  }

  /** Passes on a run event that travelled as a `CUSTOM` one. */
  carried(event: Carried, tag: string | undefined): void {
    switch (event.type) {
      case 'approval.request':
      case 'approval.decision': {
        const asked = this.calls.resolve(event.call, tag);
        if (asked && event.type === 'approval.request') this.requests.set(event.id, event.call);
        return asked?.run.emit({ ...event, call: asked.call.id });
      }
      case 'tool.start':
      case 'tool.progress': {
        const asked = this.calls.resolve(event.id, tag);
        return asked?.run.emit({ ...event, id: asked.call.id });
      }
      case 'step.end':
        return this.runOf(tag).endStep(event);
    }
    const run = this.runOf(tag);
    this.usageCarried ||= event.type === 'usage';
    if (event.type === 'input' && !run.state.responding) run.endStep();
    run.emit(event);
  }

  /** Reads all of `RUN_FINISHED` but the ending itself, and returns the notes for that. */
  finish({ threadId, runId, outcome, result, usage }: AgUiEventOf<'RUN_FINISHED'>): Notes {
    this.settle(usage);
    const interrupts = outcome?.type === 'interrupt' ? outcome.interrupts.filter((one) => !this.ask(one)) : [];
    // The latest go first, as they may be the sub-agents of the others.
    for (const [run, notes] of [...this.lasting].reverse())
      run.end(outcome?.type === 'cancelled' ? aborted : completed, notes);
    const plain = outcome?.type === 'interrupt' || outcome?.type === 'cancelled' ? undefined : outcome;
    const { fields, form } = this.resultNotes(result, this.top, { threadId, runId, outcome: plain });
    return { fields: { ...fields, interrupts: interrupts.length > 0 ? interrupts : undefined }, form };
  }

  /** Writes what is held back, and the totals. Those repeat any usage that came as it was spent. */
  settle(totals: readonly TokenUsage[] = []): void {
    this.text.flush();
    for (const entry of this.usageCarried ? [] : totals) {
      const { model, provider, totalTokens } = entry;
      const usage = readUsage(entry);
      if (usage) this.top.emit({ type: 'usage', model, provider, usage, form: { listed: true } });
      else if (totalTokens) this.top.report.lose('usage', 'A total of tokens does not say which were input.');
    }
  }

  /** Returns false for an interrupt that is not about a call. */
  private ask({ id, toolCallId, message: description, ...others }: Interrupt): boolean {
    if (this.requests.has(id)) return true;
    const answered = toolCallId === undefined || this.calls.asked.get(toolCallId)?.answered;
    const asked = answered ? undefined : this.calls.resolve(toolCallId, others.subagentRunId);
    if (!asked || toolCallId === undefined) return false;
    this.requests.set(id, toolCallId);
    const { reason, subagentRunId, ...rest } = others;
    const notes = { fields: { interrupt: unlessEmpty(rest) }, form: { reason, listed: true } };
    asked.run.emit({ type: 'approval.request', id, call: asked.call.id, description, ...notes });
    return true;
  }

  /** A result that repeats the agent's last message is not kept a second time. */
  private resultNotes(result: Json | undefined, run: RunWriter, form: Notes['form']): Notes {
    const said = typeof result === 'string' ? [...this.text.said.text.values()].filter((one) => one.run === run) : [];
    const last = said.at(-1);
    const repeats = last?.parts.map(({ text }) => text).join('') === result ? last?.id : undefined;
    return {
      fields: { result: repeats === undefined ? (result ?? undefined) : undefined },
      form: { ...form, finished: true, repeats },
    };
  }
}

export function failureOf(event: AgUiEventOf<'RUN_ERROR' | 'SUBAGENT_ERROR'>): Ending {
  return event.code === abortCode && !marksOf(event).failed ? aborted : failed(event.message, event.code);
}
