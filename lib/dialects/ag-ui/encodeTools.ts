import {
  type Call,
  compact,
  fieldsOf,
  formOf,
  hasDetails,
  noted,
  parseJson,
  type RunEventOf,
  type RunState,
  sameJson,
} from '../../kit.js';
import { writeContent } from './content.js';
import { type Marks, marked } from './conventions.js';
import type { AgentOutput } from './encodeAgent.js';
import { argumentsOf } from './encodeMessages.js';
import type { RunScope } from './encodeRun.js';
import type { Interrupt } from './schema.js';

/** What an interrupt asks of its answer, the `payload` of a `resume` entry. */
const responseSchema = () => ({
  type: 'object',
  properties: { approved: { type: 'boolean' } },
  required: ['approved'],
});

/** Writes the tool calls of one agent. */
export class ToolWriter {
  /** The assistant message that the next call joins: the text just before it, or the one that holds its siblings. */
  message: string | undefined;
  /** The calls that were cut off, and have no end yet. Clients run a call when it ends, so a failed run never does. */
  private readonly unended = new Set<Call>();
  private readonly scope: RunScope;
  private readonly run: RunState;
  private readonly out: AgentOutput;

  constructor(scope: RunScope, run: RunState, out: AgentOutput) {
    this.scope = scope;
    this.run = run;
    this.out = out;
  }

  idOf(call: Call): string {
    return this.scope.thread.callIds.of(call);
  }

  start(call: Call): void {
    const { scope, out } = this;
    const form = formOf(call.start);
    const given = noted(form.toolCallId);
    const { callIds } = scope.thread;
    const toolCallId = form.unstated && given !== undefined ? callIds.keep(call, given) : callIds.claim(call, given);
    if (given !== undefined) scope.ledger.calls.set(given, { id: toolCallId, call });
    if (form.unstated) return;
    const parentMessageId = given === undefined ? this.join() : this.givenParent(noted(form.parentMessageId));
    // An id that its own source reused is read back in the same way as it was the first time.
    const id = toolCallId === call.id || toolCallId === call.start.sourceId ? undefined : call.id;
    const metadata = marked({ id, server: call.start.server });
    out.write(
      compact({ type: 'TOOL_CALL_START', toolCallId, toolCallName: call.name, parentMessageId, metadata }),
      call.start,
    );
  }

  request(event: RunEventOf<'tool.call'>, call: Call): void {
    if (call.start === event) this.start(call);
    if (formOf(call.start).unstated) return;
    const toolCallId = this.idOf(call);
    const { input, args, name, malformed } = call;
    const whole = JSON.stringify(args);
    // Some sources stop streaming early, and give the rest of the arguments only with the whole call.
    const rest = malformed === undefined && whole.startsWith(input) ? whole.slice(input.length) : '';
    const delta = input === '' ? argumentsOf(call) : rest;
    if (delta !== '') this.out.write({ type: 'TOOL_CALL_ARGS', toolCallId, delta }, event);
    const text = input + delta;
    const parsed = text === whole ? args : parseJson(text);
    const agrees = parsed === undefined ? malformed !== undefined && whole === '{}' : sameJson(parsed, args);
    const renamed = name === call.start.name ? undefined : name;
    const marks =
      agrees && !renamed ? {} : { args, name: renamed, malformed: malformed === undefined ? undefined : true };
    this.end(call, marks, event);
    if (event.signature !== undefined) this.out.sign('tool-call', toolCallId, event.signature, event);
  }

  cut(call: Call): void {
    this.unended.add(call);
  }

  /** Ends the calls that were cut off, for a run that goes on or that AG-UI requires to be tidy. */
  endCut(): void {
    for (const call of this.unended) this.end(call, { cut: true }, {});
    this.unended.clear();
  }

  result(event: RunEventOf<'tool.result'>, call: Call): void {
    const { status, data, details } = event;
    const { scope } = this;
    const form = formOf(event);
    // A client shows only the content, so a result that is all structure goes there.
    const contentIsData = data !== undefined && event.content.length === 0;
    const content = contentIsData ? JSON.stringify(data) : writeContent(event);
    const given = noted(formOf(call.start).toolCallId);
    if (given !== undefined) scope.ledger.results.set(given, content);
    if (form.listed && !scope.isStarted) return;
    this.endCut();
    const metadata = marked({
      status: status === 'succeeded' ? undefined : status,
      ...(contentIsData ? { contentIsData } : { data }),
      details: hasDetails(event) ? details : undefined,
    });
    const messageId = noted(form.messageId) ?? scope.mint();
    const role = form.messageId === undefined || form.role ? 'tool' : undefined;
    this.out.write(
      compact({ type: 'TOOL_CALL_RESULT', messageId, toolCallId: this.idOf(call), content, role, metadata }),
      event,
    );
  }

  /** The interrupts for the approvals that are still open. */
  interrupts(): Interrupt[] {
    return [...this.run.approvals.values()].map((request) => {
      const call = this.run.calls.get(request.call);
      const reason = noted(formOf(request).reason);
      return compact({
        id: request.id,
        reason: reason ?? 'tool_call',
        message: request.description,
        toolCallId: call && this.idOf(call),
        subagentRunId: this.out.tag,
        ...(reason === undefined ? { responseSchema: responseSchema() } : fieldsOf(request, 'interrupt')),
      });
    });
  }

  /** The calls that are left for the client to run. */
  pending(): string[] {
    return [...this.run.calls.values()].filter(({ start }) => !start.server).map((call) => this.idOf(call));
  }

  private end(call: Call, marks: Marks, cause: { at?: number }): void {
    this.out.write(compact({ type: 'TOOL_CALL_END', toolCallId: this.idOf(call), metadata: marked(marks) }), cause);
  }

  private join(): string {
    this.message ??= this.scope.mint();
    return this.message;
  }

  private givenParent(id: string | undefined): string | undefined {
    return id ? this.scope.messageId(id, this.out.tag) : id;
  }
}
