import { ownKey } from '../../formats/carried.js';
import { stopResponse } from '../../formats/response.js';
import { progressTo } from '../../formats/snapshots.js';
import {
  type Call,
  type Decoding,
  type Draft,
  isCall,
  isJsonObject,
  type Json,
  type Notes,
  type RunWriter,
  sameJson,
  unknownName,
  unlessEmpty,
} from '../../kit.js';
import { marksOf } from './conventions.js';
import type { ToolPatch } from './schema.js';
import { readToolContent } from './values.js';

/** What the patches so far have made of a call. */
type Patched = Pick<ToolPatch, 'toolCallId' | 'status' | 'content' | 'rawInput' | 'rawOutput'>;

/**
 * Reads tool calls, which ACP gives as patches. A call's arguments may be filled in by later ones, so it is made
 * only once it is seen to run, to need approval or to be over.
 */
export class ToolReader {
  private readonly patched = new WeakMap<Call, Patched>();
  /** A denied call's result looks like any other failure. */
  readonly denied = new WeakSet<Call>();
  private readonly stream: Decoding;

  constructor(stream: Decoding) {
    this.stream = stream;
  }

  /**
   * Applies a patch. The last event that it gives takes the notes from which the whole message is written again.
   * `last` adds one, for a message that has a patch in it.
   */
  read(run: RunWriter, patch: ToolPatch, kind: string, last?: (call: Call) => Draft): void {
    const { toolCallId, content, rawInput, rawOutput, _meta, ...rest } = patch;
    const known = kind === 'tool_call' && !run.calls.knows(toolCallId) ? undefined : run.calls.find(toolCallId);
    if (!known && kind !== 'tool_call' && run.calls.knows(toolCallId)) {
      return run.report.repair('stray-event', 'A tool update came after its call had finished, and was dropped.');
    }
    const call = known ?? this.open(run, patch);
    if (!call) return;
    const state = this.apply(call, patch);
    const drafts = this.changes(call, state, patch, last !== undefined);
    const final = last?.(call) ?? drafts.pop() ?? { type: 'echo' };
    const shown = final.type === 'tool.progress' || final.type === 'tool.result';
    const others = {
      ...rest,
      _meta: unlessEmpty({ ..._meta, [ownKey]: undefined }),
      ...(!shown && { content, rawOutput }),
    };
    const has = { input: rawInput !== undefined, content: !!content, output: rawOutput !== undefined };
    const notes = {
      fields: { ...final.fields, patch: unlessEmpty({ ...others, status: undefined }) },
      form: {
        ...final.form,
        kind,
        call: call.id,
        status: patch.status ?? undefined,
        has,
        called: marksOf(_meta).called,
      },
    };
    for (const draft of drafts) this.emit(run, call, { ...draft, form: { more: true } });
    this.emit(run, call, { ...final, ...notes });
  }

  /** Makes the calls that are still open. If their turn was `brokenOff`, those with no arguments yet are cut. */
  settle(run: RunWriter, brokenOff: boolean): void {
    for (const call of run.state.responding?.blocks.filter(isCall) ?? []) {
      const state = call.streaming && this.patched.get(call);
      if (!state) continue;
      const isCut = brokenOff && state.status !== 'in_progress' && isBlank(state.rawInput);
      this.emit(run, call, isCut ? { type: 'tool.input.cut', id: call.id } : whole(call, state));
    }
  }

  private open(run: RunWriter, { toolCallId: id, name, title, _meta }: ToolPatch): Call | undefined {
    const key = this.stream.index;
    const notes: Notes = { form: { more: true, toolCallId: id } };
    run.calls.open(key, { id, name: name || title || unknownName, server: marksOf(_meta).server, ...notes });
    return run.calls.identify(key);
  }

  private apply(call: Call, { toolCallId, status, content, rawInput, rawOutput }: ToolPatch): Patched {
    const news = this.stream.copy({ status: status ?? undefined, content: content ?? undefined, rawInput, rawOutput });
    const state = { ...this.patched.get(call), ...news, toolCallId };
    this.patched.set(call, state);
    return state;
  }

  private changes(call: Call, state: Patched, patch: ToolPatch, asks: boolean): Draft[] {
    const { id } = call;
    const marks = marksOf(patch._meta);
    const { status, content, rawInput, rawOutput } = state;
    if (marks.cut) return call.streaming ? [{ type: 'tool.input.cut', id }] : [];
    const isOver = status === 'completed' || status === 'failed';
    const [only, second] = patch.content ?? [];
    const block = status === 'in_progress' && !second && only?.type === 'content' ? only.content : undefined;
    const output = block?.type === 'text' && !asks && patch.rawOutput === undefined ? block.text : undefined;
    const runs = status === 'in_progress' && (!call.streaming || !isBlank(rawInput) || output !== undefined);
    const drafts: Draft[] = [];

    if (call.streaming && (runs || isOver || asks || marks.called)) drafts.push(whole(call, state, marks.signature));
    const args = !call.streaming && rawInput !== undefined && !sameJson(rawInput, call.args) ? rawInput : undefined;
    if (!call.started && (runs || (isOver && args !== undefined))) drafts.push({ type: 'tool.start', id, args });
    if (output !== undefined) drafts.push({ type: 'tool.progress', id, ...progressTo(output, call) });
    if (!isOver || asks) return drafts;
    const { content: blocks, blocks: others } = readToolContent(content ?? []);
    const outcome =
      status === 'completed' ? 'succeeded' : (marks.status ?? (this.denied.has(call) ? 'denied' : 'failed'));
    const result = { id, status: outcome, content: blocks, data: rawOutput, details: marks.details } as const;
    return [...drafts, { type: 'tool.result', ...result, fields: { blocks: others } }];
  }

  /** Nothing marks the end of a response, but a tool that runs shows it, unless a call is still to be made. */
  private emit(run: RunWriter, call: Call, draft: Draft): void {
    const showsEnd = !call.start.server && /^(tool\.(start|progress|result)|approval\.)/.test(draft.type);
    if (showsEnd && !run.state.responding?.blocks.some((block) => isCall(block) && block.streaming)) stopResponse(run);
    run.emit(draft);
  }
}

function whole({ id, name, start }: Call, { rawInput: args = {} }: Patched, signature?: string): Draft {
  return { type: 'tool.call', id, sourceId: start.sourceId, name, args, server: start.server, signature };
}

function isBlank(input: Json | undefined): boolean {
  return input === undefined || (isJsonObject(input) && Object.keys(input).length === 0);
}
