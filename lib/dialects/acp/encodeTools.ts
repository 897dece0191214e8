import { CallIds } from '../../formats/callIds.js';
import { SnapshotBudget } from '../../formats/snapshots.js';
import {
  type Call,
  compact,
  fieldsOf,
  formOf,
  hasDetails,
  isJsonObject,
  noted,
  type RunEvent,
  type RunEventOf,
  safeArgs,
  textContent,
} from '../../kit.js';
import { type Marks, marked } from './conventions.js';
import type { SessionWriter } from './encodeSession.js';
import type { Message, ToolPatch } from './schema.js';
import { writeToolContent } from './values.js';

type Options = Message<'session/request_permission'>['params']['options'];

/** What a run event changes in the client's copy of a call. */
type Change = Omit<ToolPatch, 'toolCallId' | '_meta'> & { readonly marks?: Marks };

/** The choices that a request for permission offers. */
export const permissionOptions = (): Options => [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** Writes tool calls as patches. A result may answer a call of the previous run, so one writer serves the whole stream. */
export class ToolWriter {
  readonly ids = new CallIds();
  private readonly budget = new SnapshotBudget();
  /** The session that each call was announced in. */
  private readonly announced = new WeakMap<Call, string>();
  /** The changes that came in one message of this dialect, until the last of them does. */
  private readonly gathered = new WeakMap<Call, Change>();

  start(call: Call, out: SessionWriter): void {
    this.ids.claim(call, noted(formOf(call.start).toolCallId));
    if (call.start.type === 'tool.input.start') this.write(call.start, call, {}, out);
  }

  cut(event: RunEventOf<'tool.input.cut'>, call: Call, out: SessionWriter): void {
    this.write(event, call, { status: 'failed', marks: { cut: true } }, out);
  }

  request(event: RunEventOf<'tool.call'>, call: Call, out: SessionWriter): void {
    if (call.start === event) this.start(call, out);
    this.write(event, call, { rawInput: safeArgs(call), marks: { called: true, signature: call.signature } }, out);
  }

  run(event: RunEventOf<'tool.start'>, call: Call, out: SessionWriter): void {
    this.write(event, call, { status: 'in_progress', rawInput: event.args }, out);
  }

  progress(event: RunEventOf<'tool.progress'>, call: Call, out: SessionWriter): void {
    if (!event.extra && !this.budget.allows(event, call)) return out.carry({ ...event, id: this.ids.of(call) });
    this.write(event, call, { content: writeToolContent({ content: textContent(call.output) }) }, out);
  }

  result(event: RunEventOf<'tool.result'>, call: Call, out: SessionWriter): void {
    const { status, data: rawOutput } = event;
    const marks = {
      status: status === 'denied' || status === 'cancelled' ? status : undefined,
      details: hasDetails(event) ? event.details : undefined,
    };
    const content = writeToolContent(event);
    this.write(
      event,
      call,
      { status: status === 'succeeded' ? 'completed' : 'failed', content, rawOutput, marks },
      out,
    );
  }

  ask(event: RunEventOf<'approval.request'>, call: Call, out: SessionWriter): void {
    const { fields, form } = event.extra ?? {};
    const id = typeof form?.id === 'number' ? form.id : event.id;
    // The source's own options were valid when they came.
    const options = fields?.options as Options | undefined;
    const _meta = options ? fieldsOf(event, '_meta') : marked({ ours: true, description: event.description });
    const toolCall = this.patch(event, call, form ? {} : { title: call.name, rawInput: safeArgs(call) }, out);
    const params = compact({ sessionId: out.sessionId, toolCall, options: options ?? permissionOptions(), _meta });
    this.announced.set(call, out.sessionId);
    out.send({ jsonrpc: '2.0', id, method: 'session/request_permission', params });
  }

  write(event: RunEvent, call: Call, change: Change, out: SessionWriter): void {
    const { more, kind } = formOf(event);
    if (more) return void this.gathered.set(call, { ...this.gathered.get(call), ...compact(change) });
    const patch = this.patch(event, call, change, out);
    const isNew = this.announced.get(call) !== out.sessionId;
    this.announced.set(call, out.sessionId);
    if (!isNew && kind !== 'tool_call') return out.update({ sessionUpdate: 'tool_call_update', ...patch });
    const names = kind === 'tool_call' ? {} : { name: call.name, status: 'pending' as const };
    out.update({ sessionUpdate: 'tool_call', ...names, ...patch, title: patch.title ?? call.name });
  }

  private patch(event: RunEvent, call: Call, latest: Change, out: SessionWriter): ToolPatch {
    const { marks, ...change } = { ...this.gathered.get(call), ...compact(latest) };
    const { has, status, called } = formOf(event);
    const toolCallId = this.ids.of(call);
    const server = this.announced.get(call) === out.sessionId ? undefined : call.start.server;
    this.gathered.delete(call);
    if (!isJsonObject(has)) return compact({ toolCallId, ...change, _meta: marked({ ...marks, server }) });

    // The message came from this dialect: it is written with the fields that it had, and the content as it is now.
    const { _meta, ...kept } = fieldsOf(event, 'patch') ?? {};
    const wasMade = change.rawInput !== undefined && JSON.stringify(change.rawInput) !== '{}';
    return compact({
      toolCallId,
      status: status as ToolPatch['status'],
      rawInput: has.input || wasMade ? (call.edited ?? call.args) : undefined,
      content: has.content ? change.content : undefined,
      rawOutput: has.output ? change.rawOutput : undefined,
      ...kept,
      _meta: marked({ ...marks, server, called: called === true || undefined }, _meta),
    });
  }
}
