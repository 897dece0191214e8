import {
  asObject,
  type Decoding,
  isJsonObject,
  type Lane,
  type Notes,
  readBlocks,
  readStatus,
  sameJson,
  textOf,
  unlessEmpty,
} from '../../kit.js';
import { type AnyPiEvent, type ToolResult, type ToolResultMessage, toolResult } from './schema.js';

type EventOf<Type> = Extract<AnyPiEvent, { type: Type }>;

/** What pi and the five-event loop say for a call that a cancellation stopped. */
const cancellations = new Set(['Operation aborted', 'Run cancelled']);

/** Reads tool executions, and the `toolResult` messages that repeat their results. */
export class ToolReader {
  private readonly lane: Lane;
  private readonly stream: Decoding;
  /** For each call id, how many results have come whose message has not. */
  private readonly announced = new Map<string, number>();
  /** The call ids of this turn's `toolResult` messages. */
  private readonly listed = new Set<string>();

  constructor(lane: Lane, stream: Decoding) {
    this.lane = lane;
    this.stream = stream;
  }

  start({ toolCallId, toolName, args }: EventOf<'tool_execution_start'>): void {
    const call = this.callFor(toolCallId, toolName, args);
    if (!call) return;
    const same = args === undefined || sameJson(args, asObject(call.args));
    this.lane.run.emit({ type: 'tool.start', id: call.id, args: same ? undefined : args });
  }

  /** An update is a snapshot of the output so far. Only what it adds goes on. */
  update({ toolCallId, toolName, args, partialResult }: EventOf<'tool_execution_update'>): void {
    const call = this.callFor(toolCallId, toolName, args);
    if (!call) return;
    const blocks = toolResult.safeParse(partialResult).data?.content;
    if (!blocks || !isJsonObject(partialResult)) {
      this.lane.run.emit({ type: 'tool.progress', id: call.id, details: partialResult, form: { bare: true } });
      return;
    }
    const { content: _, details, ...others } = partialResult;
    const output = textOf(blocks);
    const grows = output.startsWith(call.output);
    const images = blocks.filter((block) => block.type !== 'text');
    this.lane.run.emit({
      type: 'tool.progress',
      id: call.id,
      text: grows ? output.slice(call.output.length) || undefined : output,
      replace: !grows || undefined,
      details,
      fields: { result: unlessEmpty(others), images: images.length > 0 ? { blocks: images } : undefined },
    });
  }

  end({ toolCallId, toolName, result, isError, durationMs }: EventOf<'tool_execution_end'>): void {
    const call = this.callFor(toolCallId, toolName);
    // The five-event loop's result is the whole `toolResult` message.
    const { role, toolCallId: _id, toolName: _name, ...own }: ToolResult & Partial<ToolResultMessage> = result;
    const form = { executed: true, asMessage: role !== undefined || undefined };
    if (!call) return;
    this.announced.set(toolCallId, (this.announced.get(toolCallId) ?? 0) + 1);
    this.settle(call.id, own, isError, { fields: { event: unlessEmpty({ durationMs }) }, form });
  }

  /** Reads a `toolResult` message. Returns whether it is the first that was heard of its call's execution. */
  message(message: ToolResultMessage): boolean {
    const { role, toolCallId, toolName, content, details, isError, timestamp, ...others } = message;
    const { run } = this.lane;
    this.stream.at = timestamp;
    this.listed.add(toolCallId);
    const repeats = this.announced.get(toolCallId) ?? 0;
    if (repeats > 1) this.announced.set(toolCallId, repeats - 1);
    else this.announced.delete(toolCallId);
    const call = repeats > 0 ? undefined : run.calls.resolve(toolCallId, toolName);
    const skipped = call !== undefined && !call.started;
    if (call) {
      run.endResponse();
      this.settle(call.id, { content, details }, isError, { form: { executed: !skipped } });
    }
    run.emit({ type: 'echo', fields: { message: unlessEmpty(others) }, form: { resultOf: toolCallId } });
    return skipped;
  }

  /** Reads the results that only `turn_end` lists. */
  endTurn(results: readonly ToolResultMessage[]): void {
    for (const result of results) {
      if (!this.listed.has(result.toolCallId) && this.lane.open?.calls.find(result.toolCallId)) this.message(result);
    }
  }

  /** Call ids can start again with each response. */
  reset(): void {
    this.announced.clear();
    this.listed.clear();
  }

  private settle(id: string, result: ToolResult, isError: boolean, { fields, form }: Notes): void {
    const { content: wire = [], details: given, structuredContent: data, ...others } = result;
    const { content, blocks } = readBlocks(wire, 'pi');
    const { status, details } = readStatus(isError, given);
    const unmarked = status === 'failed' && cancellations.has(textOf(content));
    this.lane.run.emit({
      type: 'tool.result',
      id,
      status: unmarked ? 'cancelled' : status,
      content,
      data,
      details,
      fields: { ...fields, blocks, result: unlessEmpty(others) },
      form: { ...form, unmarked: unmarked || undefined },
    });
  }

  private callFor(id: string, name: string, args?: EventOf<'tool_execution_start'>['args']) {
    const { run } = this.lane;
    const call = run.calls.resolve(id, name, args);
    if (call) run.endResponse();
    else run.report.repair('stray-event', 'A tool event came after the result of its call, and was dropped.');
    return call;
  }
}
