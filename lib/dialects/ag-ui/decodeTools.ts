import {
  type Call,
  type Json,
  type Notes,
  parseJson,
  type RunWriter,
  sameJson,
  TextBuffer,
  textContent,
  unknownName,
} from '../../kit.js';
import { readContent } from './content.js';
import { type Marks, marksOf } from './conventions.js';
import { beginTools } from './decodeSteps.js';
import type { AgUiEventOf, ToolCall } from './schema.js';

/** A call that this run made, or that it took over from an earlier one. */
interface Asked {
  readonly run: RunWriter;
  readonly call: Call;
  readonly tag: string | undefined;
  answered: boolean;
}

/** A call that was left without a result. With no `call`, only a request's history tells of it. */
interface Unanswered {
  readonly name: string;
  readonly args: Json;
  readonly tag: string | undefined;
  readonly call?: Call;
}

type Start = Omit<AgUiEventOf<'TOOL_CALL_START'>, 'type'>;
type Result = Omit<AgUiEventOf<'TOOL_CALL_RESULT'>, 'type'> & { readonly error?: string };

/** Reads the tool calls of one run and its sub-agents, by the ids that they have on the wire. */
export class ToolReader {
  readonly asked = new Map<string, Asked>();
  private readonly earlier: Map<string, Unanswered>;
  /** A server that resumes a run may send a pending call again. Only its arguments tell that from a new one. */
  private readonly repeats = new Map<string, { start: Start; args: Json; input: TextBuffer }>();
  private readonly runOf: (tag: string | undefined) => RunWriter;
  private opened = 0;

  constructor(runOf: (tag: string | undefined) => RunWriter, previous: ToolReader | undefined) {
    this.runOf = runOf;
    const left = [...(previous?.asked ?? [])].filter(([, { answered, call }]) => !answered && !call.cut);
    this.earlier = new Map(left.map(([id, { call, tag }]) => [id, { name: call.name, args: call.args, tag, call }]));
  }

  /** Notes a call in a request's history, which this run may give the result of. */
  recall({ id, function: { name, arguments: text } }: ToolCall, tag: string | undefined): void {
    if (!this.earlier.has(id)) this.earlier.set(id, { name, args: parseJson(text) ?? {}, tag });
  }

  /** The call with this id, if the stream has shown it and not its result. */
  pending(id: string): Call | undefined {
    const asked = this.asked.get(id);
    return asked ? (asked.answered ? undefined : asked.call) : this.earlier.get(id)?.call;
  }

  start(event: Start): void {
    const { toolCallId, toolCallName, parentMessageId, subagentRunId, metadata } = event;
    const known = this.pending(toolCallId);
    if (known?.streaming) this.stray('A tool call was started twice; the second start was dropped.');
    else if (known?.name !== toolCallName || known.cut) this.open(event);
    else {
      const start = { toolCallId, toolCallName, parentMessageId, subagentRunId, metadata };
      this.repeats.set(toolCallId, { start, args: known.args, input: new TextBuffer() });
    }
  }

  append(toolCallId: string, subagentRunId: string | undefined, text: string): void {
    if (text === '') return;
    const repeat = this.repeats.size > 0 ? this.repeats.get(toolCallId) : undefined;
    if (repeat) return repeat.input.add(text);
    if (!this.asked.has(toolCallId)) {
      this.open({ toolCallId, toolCallName: unknownName, subagentRunId });
      this.runOf(undefined).report.repair('missing-start', 'Tool arguments came with no call open; one was started.');
    }
    const asked = this.asked.get(toolCallId);
    if (asked?.call.streaming) asked.run.delta('tool.input.delta', asked.call, text);
    else this.stray('Tool arguments came after their call had ended, and were dropped.');
  }

  end(id: string, marks: Marks): void {
    if (this.dropRepeat(id)) return;
    const { run, call } = this.asked.get(id) ?? {};
    if (!run || !call?.streaming) {
      if (!call?.cut) this.stray('A tool call that was not open was ended.');
    } else if (marks.cut) run.emit({ type: 'tool.input.cut', id: call.id });
    else if (marks.args === undefined) run.state.tools.requestStreamed(call);
    else {
      const { args, name = call.name } = marks;
      const malformed = marks.malformed ? call.input : undefined;
      run.calls.complete(call, { id: call.id, name, args, malformed, server: call.start.server });
    }
  }

  /** Returns false when the call is not one of the response in progress. */
  sign(id: string, signature: string): boolean {
    const { run, call } = this.asked.get(id) ?? {};
    if (!run || !call || run.state.responding?.blocks[call.index] !== call || !this.pending(id)) return false;
    if (call.signature !== signature) run.emit({ type: 'signature', of: 'call', id: call.id, signature });
    return true;
  }

  result(event: Result, form: Notes['form']): void {
    const asked = this.resolve(event.toolCallId, event.subagentRunId);
    if (!asked) return;
    const { status = event.error === undefined ? 'succeeded' : 'failed', ...marks } = marksOf(event);
    const parsed = marks.contentIsData && typeof event.content === 'string' ? parseJson(event.content) : undefined;
    const { content, fields, form: layout } = readContent(parsed === undefined ? event.content : '');
    asked.answered = true;
    asked.run.emit({
      type: 'tool.result',
      id: asked.call.id,
      status,
      content: content.length > 0 ? content : textContent(event.error ?? ''),
      data: parsed === undefined ? marks.data : parsed,
      details: marks.details,
      fields,
      form: { ...layout, ...form },
    });
  }

  /** The call that a tool event is about, once its response has been ended. None, if it has its result already. */
  resolve(id: string, tag: string | undefined): Asked | undefined {
    const known = this.asked.get(id);
    if (known?.answered) {
      this.stray('A tool event came after the result of its call, and was dropped.');
      return undefined;
    }
    const asked = known?.run.isOpen ? known : this.takeOver(id, tag, known);
    if (asked?.call.streaming) this.end(id, {});
    if (asked) beginTools(asked.run);
    return asked;
  }

  private takeOver(toolCallId: string, given: string | undefined, ended: Asked | undefined): Asked | undefined {
    const earlier = this.earlier.get(toolCallId);
    const { call: left, tag: owner } = ended ?? earlier ?? {};
    const { name = unknownName, args = {} } = left ?? earlier ?? {};
    const tag = given ?? owner;
    const run = this.runOf(tag);
    if (left && tag === undefined && run.state.tools.findCall(left.id) === left)
      return this.keep(toolCallId, run, left, tag);
    run.report.repair('unknown-call', 'A tool event named a call from before this run; the call was made again.');
    // Its client has the call already, so a trip back to AG-UI must not state it.
    const call = run.calls.request({ id: toolCallId, name, args, form: { toolCallId, unstated: true } });
    return this.keep(toolCallId, run, call, tag);
  }

  private open(event: Start): void {
    const { toolCallId, toolCallName, parentMessageId, subagentRunId: tag } = event;
    const { id = toolCallId, server } = marksOf(event);
    const run = this.runOf(tag);
    const form = { toolCallId, parentMessageId };
    run.calls.open(this.opened++, { id: id || 'call', name: toolCallName || unknownName, server, form });
    const call = run.state.step?.blocks.at(-1);
    if (call?.kind === 'call') this.keep(toolCallId, run, call, tag);
  }

  private keep(id: string, run: RunWriter, call: Call | undefined, tag: string | undefined): Asked | undefined {
    if (call) this.asked.set(id, { run, call, tag, answered: false });
    return call && this.asked.get(id);
  }

  private dropRepeat(id: string): boolean {
    const repeat = this.repeats.get(id);
    if (!repeat) return false;
    this.repeats.delete(id);
    const input = repeat.input.toString();
    if (input === '' || sameJson(parseJson(input), repeat.args)) {
      this.stray('A pending tool call was sent again; the repeat was dropped.');
      return true;
    }
    this.open(repeat.start);
    this.append(id, undefined, input);
    return false;
  }

  private stray(message: string): void {
    this.runOf(undefined).report.repair('stray-event', message);
  }
}
