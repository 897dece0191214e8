import { escaped } from '../../formats/response.js';
import { type Decoding, parseJson, type RunWriter, sameJson } from '../../kit.js';
import type { ToolCall } from './schema.js';

/** One call, as its fragments have described it so far. */
interface Slot {
  readonly key: number;
  readonly index: number | undefined;
  /** A custom tool takes free text, which becomes the arguments `{input}`. */
  readonly custom: boolean;
  id: string;
  name: string;
  /** The latest piece of its arguments. */
  tail: string;
  /** All of its arguments, once a finish reason has ended it. */
  final?: string;
}

/** Works out which call each fragment of one response belongs to. Neither `id` nor `index` can be relied on alone. */
export class CallRouter {
  private readonly slots: Slot[] = [];
  private readonly byId = new Map<string, Slot>();
  private readonly byIndex = new Map<number, Slot>();
  /** How many of the slots a finish reason has ended. */
  private ended = 0;
  private readonly run: RunWriter;
  private readonly stream: Decoding;
  private readonly responseId: string | undefined;

  constructor(run: RunWriter, stream: Decoding, responseId: string | undefined) {
    this.run = run;
    this.stream = stream;
    this.responseId = responseId;
  }

  add(fragment: ToolCall): void {
    const { id, custom } = fragment;
    const name = fragment.function?.name || custom?.name || '';
    const given = custom ? escaped(custom.input ?? '') : (fragment.function?.arguments ?? '');
    const text = typeof given === 'string' ? given : JSON.stringify(this.stream.copy(given));
    const signature = fragment.extra_content?.google?.thought_signature;
    if (!id && !name && text === '' && !signature) return;
    const repeated = this.repeated(fragment, name, text);
    if (repeated) return signature ? this.sign(repeated, signature) : undefined;
    const found = this.find(fragment, name, text);
    const slot = found && found.final === undefined ? found : this.open(fragment);

    if (!slot.id || !slot.name) {
      slot.id ||= id ?? '';
      slot.name ||= name;
      if (slot.id) this.byId.set(slot.id, slot);
      if (slot.id && slot.name) this.announce(slot);
    }
    // Some gateways open a call with `{}`, and then send its real arguments. If they do not, no text means the same.
    const isPlaceholder = text === '{}' && slot.tail === '' && !slot.custom;
    if (text !== '') slot.tail = text;
    if (!isPlaceholder) this.run.calls.append(slot.key, text);
    if (signature) this.sign(slot, signature);
  }

  /** Puts a signature on the call with this id, and returns whether there is one. */
  signCall(id: string, signature: string): boolean {
    const slot = this.byId.get(id);
    if (!slot || slot.final !== undefined) return false;
    this.sign(slot, signature);
    return true;
  }

  /** Whether a call has yet to get arguments that are whole. */
  isUnfinished(): boolean {
    return this.slots.slice(this.ended).some((slot) => !slot.custom && !this.isWhole(slot));
  }

  /**
   * Ends the calls. When the response was broken off, those whose arguments are not whole are cut. When it had no
   * finish reason, only those whose arguments stop half-way are.
   */
  end(response: 'finished' | 'broken-off' | 'unmarked'): void {
    const { calls } = this.run;
    for (const slot of this.slots.slice(this.ended)) {
      slot.final = this.inputOf(slot);
      if (!this.announce(slot)?.streaming) continue;
      const halfWay = !slot.custom && slot.final.startsWith('{') && !slot.final.trimEnd().endsWith('}');
      const cut = response === 'broken-off' ? !this.isWhole(slot) : response === 'unmarked' && halfWay;
      if (slot.custom && !cut) calls.append(slot.key, '"}');
      if (cut) calls.cut(slot.key);
      else calls.close(slot.key);
    }
    this.ended = this.slots.length;
  }

  private at(index: ToolCall['index']): Slot | undefined {
    return typeof index === 'number' ? this.byIndex.get(index) : this.slots.at(-1);
  }

  /** The call that a fragment only states again. Some gateways follow the pieces with the whole. */
  private repeated({ id, index }: ToolCall, name: string, text: string): Slot | undefined {
    if (text !== '' && !(text.startsWith('{') && text.endsWith('}'))) return undefined;
    const slot = id ? this.byId.get(id) : this.at(index);
    if (!slot || (index ?? slot.index) !== slot.index || (name && (name !== slot.name || !slot.id))) return undefined;
    if (text === '') return slot.final === undefined ? undefined : slot;
    const input = slot.final ?? this.inputOf(slot);
    // The copy may be spaced otherwise. The bound keeps a short piece from costing a parse of all the others.
    const args = input.length <= 2 * text.length ? parseJson(input) : undefined;
    return args !== undefined && sameJson(args, parseJson(text) ?? null) ? slot : undefined;
  }

  private find({ id, index }: ToolCall, name: string, text: string): Slot | undefined {
    const placed = this.at(index);
    if (id && placed?.id !== id) {
      const known = this.byId.get(id);
      // One id on two named calls at different places is an id used twice.
      if (known) return name && typeof index === 'number' && known.index !== index ? undefined : known;
      // A fragment with no name cannot begin a call where one is, whatever its id.
      if (placed?.id && name) return undefined;
    }
    if (!placed?.name || !name) return placed;
    const beginsAgain = text.startsWith('{') && placed.tail.endsWith('}') && this.isWhole(placed);
    return name !== placed.name || beginsAgain ? undefined : placed;
  }

  private open({ index, custom }: ToolCall): Slot {
    const previous = this.slots.at(-1);
    // Nothing marks the end of a call, so one is over when the next begins and its JSON is whole.
    if (previous && this.isWhole(previous) && this.announce(previous)) this.run.calls.close(previous.key);
    const slot = { key: this.slots.length, index: index ?? undefined, custom: !!custom, id: '', name: '', tail: '' };
    this.slots.push(slot);
    if (slot.index !== undefined) this.byIndex.set(slot.index, slot);
    this.run.calls.open(slot.key, {});
    if (custom) this.run.calls.append(slot.key, '{"input":"');
    return slot;
  }

  private announce({ key, id, name }: Slot) {
    // The response's id keeps a made-up one apart from those of the conversation's other responses.
    return this.run.calls.identify(key, { id: id || (this.responseId ? `${this.responseId}-${key}` : ''), name });
  }

  private sign(slot: Slot, signature: string): void {
    const call = this.announce(slot);
    if (call && call.signature !== signature) this.run.emit({ type: 'signature', of: 'call', id: call.id, signature });
  }

  private inputOf({ key, tail }: Slot): string {
    return this.run.calls.streamed(key) || tail;
  }

  private isWhole(slot: Slot): boolean {
    const input = this.inputOf(slot);
    return input.trimEnd().endsWith('}') && parseJson(input) !== undefined;
  }
}
