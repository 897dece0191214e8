import { escaped, signedPart } from '../../formats/response.js';
import { type Lane, type Notes, type Part, type PartKind, parseJson } from '../../kit.js';
import {
  type Annotation,
  type BuiltInCall,
  type CallOutput,
  type ContentPart,
  type FunctionCall,
  type Item,
  isBuiltInCall,
  isCallOutput,
  isFunctionCall,
} from './schemaItems.js';
import { identityOf, readOutput, resultIn, tools } from './tools.js';

/** A place in an item: its content and its summary are numbered apart. */
export const contentAt = (index: number | null | undefined) => 2 * (index ?? 0);
export const summaryAt = (index: number | null | undefined) => 2 * (index ?? 0) + 1;

/** Reads one item of a response's output. Its content comes as deltas, and then up to four more times whole. */
export class ItemReader {
  readonly type: string;
  done = false;
  refused = false;
  /** What its latest copy was called. */
  id: string | undefined;
  private readonly key: number;
  private readonly lane: Lane;
  private readonly parts = new Map<number, Part>();
  /** The places whose text came only whole. */
  private readonly unstreamed = new Set<number>();
  private notes: Notes | undefined;
  private cited = 0;
  private signed = false;
  /** Whether free text has begun to stream, inside the JSON string that is written around it. */
  private quoting = false;

  constructor(lane: Lane, key: number, type: string) {
    this.lane = lane;
    this.key = key;
    this.type = type;
  }

  /** Whether it has neither been announced nor had any content. */
  get isBlank(): boolean {
    return !this.notes && this.parts.size === 0 && (this.type === 'message' || this.type === 'reasoning');
  }

  /** Whether a finished item has just the text that this one has. */
  says(item: Item): boolean {
    return (item.type === 'message' || item.type === 'reasoning') && joined(partsOf(item).flat()) === this.text();
  }

  start(item: Item): void {
    if (isFunctionCall(item) || isBuiltInCall(item)) this.lane.run.calls.open(this.key, identityOf(item));
    else this.note(item);
  }

  append(place: number, kind: PartKind, text: string): void {
    if (text === '') return;
    const known = this.parts.get(place);
    const part = known?.open ? known : this.open(place, kind);
    this.lane.run.delta(part.kind === 'text' ? 'text.delta' : 'reasoning.delta', part, text);
  }

  /** Ends a part with its whole text. Gateways do not always put the copy in the place where the deltas were. */
  confirm(place: number, kind: PartKind, text: string): void {
    const known = this.parts.get(place);
    if (known?.text !== text && this.wasStreamed(text)) return;
    if (!known) this.unstreamed.add(place);
    const part = known ?? this.open(place, kind);
    this.append(place, kind, this.lane.run.parts.missingFrom(part.text, text));
    this.lane.run.parts.end(this.parts.get(place) ?? part);
  }

  startPart(place: number, part: ContentPart): void {
    if (!this.parts.has(place)) this.append(place, this.kindOf(part), textIn(part));
  }

  confirmPart(place: number, part: ContentPart): void {
    this.refused ||= part.type === 'refusal';
    this.confirm(place, this.kindOf(part), textIn(part));
  }

  cite({ url, title, filename, ...fields }: Annotation): void {
    this.cited++;
    this.lane.run.emit({ type: 'source', url: url ?? undefined, title: title ?? filename ?? undefined, fields });
  }

  appendArguments(json: string): void {
    this.lane.run.calls.append(this.key, json);
  }

  /** Adds the end of the arguments that was not streamed, and returns whether the two now agree. */
  confirmArguments(json: string): boolean {
    const streamed = this.lane.run.calls.streamed(this.key);
    if (json.startsWith(streamed)) this.appendArguments(json.slice(streamed.length));
    return json === '' || json.startsWith(streamed);
  }

  appendInput(argument: string, text: string): void {
    if (text === '') return;
    this.appendArguments(this.quoting ? escaped(text) : `{"${argument}":"${escaped(text)}`);
    this.quoting = true;
  }

  /** Reads the finished item, from `output_item.done` or from the response's last event. */
  finish(item: Item): void {
    const repeated = this.done;
    this.done = true;
    if (item.type === 'message' || item.type === 'reasoning') this.finishText(item, repeated);
    else if (repeated) return;
    else if (isFunctionCall(item) || isBuiltInCall(item)) this.finishCall(item);
    else if (isCallOutput(item)) this.answer(item);
    else this.lane.native(item);
  }

  private finishText(item: Extract<Item, { type: 'message' | 'reasoning' }>, repeated: boolean): void {
    const { run } = this.lane;
    const [content, summary] = partsOf(item);
    this.note(item);
    if (!(repeated && this.parts.size > 0) && !this.says(item)) {
      content.forEach((part, index) => void this.confirmPart(contentAt(index), part));
      summary.forEach((part, index) => void this.confirmPart(summaryAt(index), part));
    }
    if (item.status !== 'incomplete') for (const part of this.parts.values()) run.parts.end(part);
    for (const annotation of content.flatMap((part) => part.annotations ?? []).slice(this.cited)) this.cite(annotation);

    // Each copy of an item is encrypted afresh. The first that is complete stands.
    const signature = item.type === 'reasoning' && !this.signed && item.encrypted_content;
    if (!signature) return;
    this.signed = true;
    const last = [...this.parts.values()].at(-1);
    if (last) run.emit({ type: 'signature', of: last.kind, id: last.id, signature });
    else signedPart(run, 'reasoning', signature, { notes: this.notes });
  }

  private finishCall(item: FunctionCall | BuiltInCall): void {
    const { run } = this.lane;
    const { key } = this;
    const identity = identityOf(item);
    if (!run.calls.identify(key, identity)) run.calls.open(key, identity);
    const call = run.calls.identify(key);
    const result = resultIn(item);
    const agrees = isFunctionCall(item) && this.confirmArguments(item.arguments ?? '');
    if (item.status === 'incomplete' && !result) return run.calls.cut(key);

    if (agrees) run.calls.close(key);
    else if (isFunctionCall(item)) {
      // The deltas were not the start of these arguments, as when a stream is resumed.
      const args = parseJson(item.arguments ?? '');
      run.calls.request(
        { ...identity, args: args ?? {}, malformed: args === undefined ? (item.arguments ?? '') : undefined },
        key,
      );
    } else {
      const args = tools[item.type].args(item) ?? {};
      if (this.quoting) this.confirmArguments(JSON.stringify(args));
      run.calls.request({ ...identity, args }, key);
    }
    if (!call) return;
    if (result) run.emit({ type: 'tool.result', id: call.id, ...result });
    if (item.type === 'mcp_approval_request') run.emit({ type: 'approval.request', id: identity.id, call: call.id });
  }

  private answer(item: CallOutput): void {
    const { run } = this.lane;
    // A tool search that the provider ran has no call id.
    const call = item.call_id
      ? run.calls.find(item.call_id)
      : [...run.state.calls.values()].find(({ name }) => item.type.startsWith(name));
    if (call) run.emit({ type: 'tool.result', id: call.id, ...readOutput(item) });
    else this.lane.native(item);
  }

  /** The item's id is needed to send its encrypted reasoning back. */
  private note(item: Item): void {
    if (item.type !== 'message' && item.type !== 'reasoning') return;
    const phase = (item.type === 'message' && item.phase) || undefined;
    this.notes = { form: { item: item.id ?? undefined }, fields: { phase } };
  }

  private open(place: number, kind: PartKind): Part {
    const part = this.lane.run.parts.open(`${this.key}/${place}`, kind, this.notes);
    this.parts.set(place, part);
    return part;
  }

  private kindOf({ type }: ContentPart): PartKind {
    return this.type === 'reasoning' || type === 'reasoning_text' ? 'reasoning' : 'text';
  }

  private wasStreamed(text: string): boolean {
    if (this.unstreamed.size === this.parts.size) return text === '';
    const streamed = [...this.parts].map(([place, part]) => (this.unstreamed.has(place) ? '' : part.text));
    return streamed.join('').includes(text);
  }

  private text(): string {
    return [...this.parts.values()].map((part) => part.text).join('');
  }
}

/** An item's content and its summary. Some servers put the same reasoning in both. */
function partsOf(item: Extract<Item, { type: 'message' | 'reasoning' }>): [ContentPart[], ContentPart[]] {
  const content = item.content ?? [];
  const summary = (item.type === 'reasoning' && item.summary) || [];
  return [content, joined(summary) === joined(content) ? [] : summary];
}

function joined(parts: readonly ContentPart[]): string {
  return parts.map(textIn).join('');
}

function textIn({ text, refusal }: ContentPart): string {
  return text ?? refusal ?? '';
}
