import { stopResponse } from '../../formats/response.js';
import { progressTo } from '../../formats/snapshots.js';
import { type Call, isCall, type Lane, Recent, type RunWriter, unknownName } from '../../kit.js';
import { readFailure, readOutput } from './content.js';
import { readMarks } from './conventions.js';
import type { Chunk } from './schema.js';
import { readSigned } from './signatures.js';

type Whole = Chunk<'tool-input-available' | 'tool-input-error'>;
type Output = Chunk<'tool-output-available' | 'tool-output-error'>;

const rememberedRequests = 10_000;

/** Reads the chunks of tool calls, their approvals and their outputs. */
export class ToolReader {
  private readonly lane: Lane;
  /** The call that each open approval request is about. Its answer may come in the next response. */
  private readonly requests = new Recent<string, string>(rememberedRequests);
  /** The calls whose input is free text. It is no JSON, and so is given only whole. */
  private readonly freeText = new WeakSet<Call>();
  /** The call whose result was carried last, and the approval whose decision was. Chunks say those again for the client. */
  private readonly repeats: { result?: string; decision?: string } = {};

  constructor(lane: Lane) {
    this.lane = lane;
  }

  start({ toolCallId: id, toolName, inputEncoding, ...chunk }: Chunk<'tool-input-start'>): void {
    const { calls } = this.lane.run;
    const { signed, others } = readSigned(chunk.providerMetadata);
    const { fields, form } = notesOf({ ...chunk, providerMetadata: others });
    const server = chunk.providerExecuted || undefined;
    calls.open(id, { id, name: toolName || unknownName, server, fields, form: { ...form, inputEncoding } });
    const call = calls.identify(id);
    if (call && inputEncoding === 'text') this.freeText.add(call);
    if (call && signed) this.lane.run.emit({ type: 'signature', of: 'call', id: call.id, signature: signed.signature });
  }

  append({ toolCallId, inputTextDelta }: Chunk<'tool-input-delta'>): void {
    if (inputTextDelta === '') return;
    const { calls } = this.lane.run;
    const call = calls.find(toolCallId);
    if (!call || !this.freeText.has(call)) calls.append(toolCallId, inputTextDelta);
  }

  request(chunk: Whole): Call | undefined {
    const { toolCallId: id, toolName, input: args = {}, providerExecuted } = chunk;
    const { run } = this.lane;
    const { signed, others } = readSigned(chunk.providerMetadata);
    const { fields, form } = notesOf({ ...chunk, providerMetadata: others });
    const invalid = chunk.type === 'tool-input-error' || undefined;
    const server = providerExecuted || run.calls.find(id)?.start.server;
    const call = { id, name: toolName || unknownName, args, server, signature: signed?.signature };
    const place = { provider: signed?.provider, key: signed?.key };
    return run.calls.request({ ...call, fields, form: { ...form, ...place, invalid } }, id);
  }

  /** A call and its failure in one. */
  reject(chunk: Chunk<'tool-input-error'>): void {
    const { run } = this.lane;
    if (readMarks(chunk.providerMetadata).marks.cut) return run.calls.cut(chunk.toolCallId);
    const call = this.request(chunk);
    if (!call) return;
    run.emit({ type: 'tool.result', id: call.id, status: 'failed', ...readFailure(chunk.errorText, {}) });
  }

  expectRepeat({ type, id }: { type: 'tool.result' | 'approval.decision'; id: string }): void {
    this.repeats[type === 'tool.result' ? 'result' : 'decision'] = id;
  }

  ask({ approvalId: id, toolCallId, reason: description }: Chunk<'tool-approval-request'>): void {
    // Ids may be used again, and what is asked anew repeats nothing.
    this.repeats.result = this.repeats.decision = undefined;
    const call = this.resolve(toolCallId);
    if (!call) return;
    this.requests.set(id, toolCallId);
    this.lane.run.emit({ type: 'approval.request', id, call: call.id, description });
  }

  decide(chunk: Chunk<'tool-approval-response'>): void {
    const { approvalId: id, approved, reason } = chunk;
    const asked = this.requests.get(id);
    this.requests.delete(id);
    if (id === this.repeats.decision || (asked !== undefined && asked === this.repeats.result)) return;
    const call = asked === undefined ? undefined : this.lane.run.calls.find(asked);
    if (!call) return this.lane.report.repair('stray-event', 'An approval that was not open was answered.');
    this.lane.run.emit({ type: 'approval.decision', id, call: call.id, verdict: approved ? 'allow' : 'deny', reason });
  }

  output(chunk: Output): void {
    const call = this.resolve(chunk.toolCallId);
    if (!call) return;
    const { run } = this.lane;
    const { marks, others } = readMarks(chunk.providerMetadata);
    const { fields, form } = notesOf({ ...chunk, providerMetadata: others });
    const about = { id: call.id, fields, form };
    if (chunk.type === 'tool-output-error') {
      run.emit({
        type: 'tool.result',
        status: marks.status ?? 'failed',
        ...readFailure(chunk.errorText, marks),
        ...about,
      });
    } else if (chunk.preliminary) {
      const { output = null } = chunk;
      const news = typeof output === 'string' ? progressTo(output, call) : { details: output };
      run.emit({ type: 'tool.progress', ...news, ...about, form: { ...form, preliminary: true } });
    } else run.emit({ type: 'tool.result', status: 'succeeded', ...readOutput(chunk.output, marks), ...about });
  }

  deny({ toolCallId }: Chunk<'tool-output-denied'>): void {
    if (toolCallId === this.repeats.result) return;
    const call = this.resolve(toolCallId);
    if (call)
      this.lane.run.emit({ type: 'tool.result', id: call.id, status: 'denied', content: [], form: { denied: true } });
  }

  /** The call that a chunk is about. After an approval it came in the previous response, which may not be here. */
  private resolve(id: string): Call | undefined {
    const { run } = this.lane;
    let call = run.calls.find(id);
    if (!call && !run.calls.knows(id)) {
      run.report.repair(
        'unknown-call',
        'A tool chunk named a call from before this response; the call was made again.',
      );
      call = run.calls.request({ id, name: unknownName, args: {}, form: { unstated: true } });
    }
    if (!call) run.report.repair('stray-event', 'A tool chunk came after the output of its call, and was dropped.');
    else if (call.streaming) run.emit({ type: 'tool.input.cut', id: call.id });
    if (call && !call.start.server) beginTools(run);
    return call;
  }
}

/** Nothing marks the end of a response, but a tool that runs shows it, unless the model is still writing. */
function beginTools(run: RunWriter): void {
  const isWriting = run.state.responding?.blocks.some((block) => (isCall(block) ? block.streaming : block.open));
  if (!isWriting) stopResponse(run);
}

function notesOf(chunk: Omit<Output, 'type' | 'toolCallId'> & { readonly title?: string }) {
  const { providerMetadata, toolMetadata, title, dynamic, providerExecuted } = chunk;
  return { fields: { providerMetadata, toolMetadata, title }, form: { dynamic, providerExecuted } };
}
