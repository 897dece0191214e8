import { signedPart } from '../../formats/response.js';
import { type Call, type Decoding, type Json, type Part as OpenPart, type RunWriter, textContent } from '../../kit.js';
import { PartialArgs } from './partialArgs.js';
import type { FunctionCall, Part } from './schema.js';

const codeTool = 'code_execution';

interface Streaming {
  readonly key: number;
  readonly id: string;
  readonly name: string;
  readonly args: PartialArgs;
  signature: string | undefined;
}

/** Reads the parts of one response. They have no ids and no boundaries. */
export class PartReader {
  private flowing: OpenPart | undefined;
  private streaming: Streaming | undefined;
  private calls = 0;
  private readonly run: RunWriter;
  private readonly stream: Decoding;
  private readonly responseId: string | undefined;

  constructor(run: RunWriter, stream: Decoding, responseId: string | undefined) {
    this.run = run;
    this.stream = stream;
    this.responseId = responseId;
  }

  read(part: Part): void {
    const { thoughtSignature: signature, functionCall, executableCode: code, toolCall } = part;
    if (part.text) this.say(part);
    else if (functionCall) this.call(functionCall, signature);
    else if (code)
      this.serverCall(code.id, codeTool, { language: code.language ?? 'PYTHON', code: code.code ?? '' }, signature);
    else if (toolCall) this.serverCall(toolCall.id, toolCall.toolName ?? toolCall.toolType, toolCall.args, signature);
    else if (part.codeExecutionResult || part.toolResponse || part.functionResponse) this.result(part);
    else if (part.inlineData || part.fileData) this.file(part);
    else if (part.text === '' || Object.keys(part).every((key) => key.startsWith('thought'))) this.say(part);
    else this.native(part);
  }

  /** Ends the call whose arguments are streaming. Its closing part can be missing. */
  endCall(): void {
    if (!this.streaming) return;
    const { key, id, name, args, signature } = this.streaming;
    const { value, malformed } = args;
    this.streaming = undefined;
    if (malformed)
      this.run.report.repair(
        'malformed-arguments',
        'Part of the arguments of a call has a path that cannot be followed.',
      );
    this.run.calls.request({ id, name, args: malformed ? {} : value, malformed, signature }, key);
  }

  /** Ends that call as broken off. */
  cutCall(): void {
    if (this.streaming) this.run.calls.cut(this.streaming.key);
  }

  /** A signature stays with the text that it came on, and two are never put on one part. */
  private say({ text = '', thought, thoughtSignature: signature }: Part): void {
    const { run } = this;
    const kind = thought ? 'reasoning' : 'text';
    if (signature && this.flowing?.signature !== undefined) run.parts.pause();
    this.flowing = run.parts.say(kind, text) ?? this.flowing;
    if (!signature) return;
    const { flowing } = this;
    if (flowing?.open && flowing.kind === kind) run.emit({ type: 'signature', of: kind, id: flowing.id, signature });
    else signedPart(run, kind, signature);
  }

  private call({ id, name, args, partialArgs, willContinue }: FunctionCall, signature: string | undefined): void {
    const continues = willContinue || partialArgs?.some((piece) => piece.willContinue);
    // The name is repeated only beside the id of the call that it goes on with.
    if (name && !(id && id === this.streaming?.id)) {
      this.endCall();
      const identity = { id: this.idOf(id), name };
      if (!continues && !partialArgs) return void this.run.calls.request({ ...identity, args: args ?? {}, signature });
      this.streaming = { key: this.calls, ...identity, args: new PartialArgs(), signature };
      this.run.calls.open(this.calls, identity);
      this.run.calls.identify(this.calls);
    }
    const { streaming } = this;
    if (!streaming) {
      if (args || partialArgs)
        this.run.report.repair('stray-event', 'Tool arguments came with no call open, and were dropped.');
      return;
    }
    streaming.signature ??= signature;
    if (args) streaming.args.merge(this.stream.copy(args));
    for (const piece of partialArgs ?? []) streaming.args.add(piece);
    if (!continues) this.endCall();
  }

  private serverCall(id: string | undefined, name = 'unknown', args: Json = {}, signature?: string): void {
    this.endCall();
    this.run.calls.request({ id: this.idOf(id), name, args, signature, server: true });
  }

  /** The response's id keeps a made-up one apart from those of the conversation's other responses. */
  private idOf(stated: string | undefined): string {
    const position = this.calls++;
    return stated || (this.responseId ? `${this.responseId}-${position}` : '');
  }

  private result(part: Part): void {
    const { codeExecutionResult: code, toolResponse, functionResponse, thoughtSignature } = part;
    const { id } = code ?? toolResponse ?? functionResponse ?? {};
    const fits = ({ name, start }: Call) =>
      functionResponse ? name === functionResponse.name : start.server && (name === codeTool) === !!code;
    const call = (id && this.run.calls.find(id)) || firstOf(this.run.state.calls.values(), fits);
    if (!call) return this.native(part);
    const data = (toolResponse ?? functionResponse)?.response;
    const failed = code ? (code.outcome ?? 'OUTCOME_OK') !== 'OUTCOME_OK' : !!data?.error;
    const status = failed ? 'failed' : 'succeeded';
    const content = textContent(code?.output ?? '');
    this.run.emit({ type: 'tool.result', id: call.id, status, content, data, fields: { thoughtSignature } });
  }

  private file({ inlineData, fileData, thoughtSignature }: Part): void {
    const { mimeType = 'application/octet-stream', displayName: name } = inlineData ?? fileData ?? {};
    const url = fileData?.fileUri ?? `data:${mimeType};base64,${inlineData?.data ?? ''}`;
    this.run.parts.pause();
    this.run.emit({ type: 'file', url, mimeType, name, fields: { thoughtSignature } });
  }

  private native(event: Part): void {
    this.run.emit({ type: 'native', dialect: this.stream.dialect.id, event });
  }
}

function firstOf(calls: Iterable<Call>, fits: (call: Call) => unknown): Call | undefined {
  for (const call of calls) if (fits(call)) return call;
  return undefined;
}
