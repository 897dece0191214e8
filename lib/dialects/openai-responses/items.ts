import type { Lane } from '../../kit.js';
import { ItemReader } from './decodeItem.js';
import type { Item } from './schemaItems.js';

interface Placed {
  readonly output_index?: number | null;
}

/** The items of one response. They are kept by type, as some servers give items of several types one index. */
export class Items {
  readonly all: ItemReader[] = [];
  readonly messages: Shelf;
  readonly reasoning: Shelf;
  private readonly shelves = new Map<string, Shelf>();
  private readonly lane: Lane;

  constructor(lane: Lane) {
    this.lane = lane;
    this.messages = this.of('message');
    this.reasoning = this.of('reasoning');
  }

  of(type: string): Shelf {
    const shelf = this.shelves.get(type) ?? new Shelf(() => this.add(type));
    this.shelves.set(type, shelf);
    return shelf;
  }

  /** The item that a content part is in. Some servers call a piece of reasoning `output_text`. */
  holderOf(event: Placed & { part: { type: string } }): ItemReader {
    const { messages, reasoning } = this;
    const [likely, other] = event.part.type === 'reasoning_text' ? [reasoning, messages] : [messages, reasoning];
    return likely.find(event) ?? other.find(event) ?? likely.at(event);
  }

  /** Reads the last copy. It can leave items out and change their ids, so those with a new id are matched in order. */
  confirm(output: readonly Item[]): void {
    const unmatched = new Set(this.all.filter((reader) => !reader.isBlank));
    const named = output.map((item) => {
      const reader = this.of(item.type).named(item);
      return reader && unmatched.delete(reader) ? reader : undefined;
    });
    const queues = new Map<string, ItemReader[]>();
    for (const reader of [...unmatched].reverse()) {
      if (!queues.get(reader.type)?.push(reader)) queues.set(reader.type, [reader]);
    }
    for (const [position, item] of output.entries()) {
      (named[position] ?? queues.get(item.type)?.pop() ?? this.add(item.type)).finish(item);
    }
  }

  private add(type: string): ItemReader {
    const reader = new ItemReader(this.lane, this.all.length, type);
    this.all.push(reader);
    return reader;
  }
}

/** Works out which item of one type an event is about: by its index, and by its id where that is not enough. */
class Shelf {
  private readonly placed = new Map<number, ItemReader>();
  private readonly unfinished = new Map<number, ItemReader>();
  private readonly byId = new Map<unknown, ItemReader>();
  /** The latest item's index, which stands in for a missing one. */
  private latest = 0;
  /** Whether two items have been open at one index. */
  private crowded = false;
  private readonly create: () => ItemReader;

  constructor(create: () => ItemReader) {
    this.create = create;
  }

  /** The item that a delta adds to. One is made if its start was missed. */
  growing(event: Placed): ItemReader {
    return this.unfinished.get(event.output_index ?? this.latest) ?? this.add(event);
  }

  find(event: Placed): ItemReader | undefined {
    return this.placed.get(event.output_index ?? this.latest);
  }

  /** The item that any other event is about, finished or not. */
  at(event: Placed): ItemReader {
    return this.find(event) ?? this.add(event);
  }

  call(event: Placed & { readonly item_id?: string | null }): ItemReader {
    const placed = this.find(event);
    return (placed && !this.crowded ? placed : this.byId.get(event.item_id)) ?? placed ?? this.add(event);
  }

  named(item: Item): ItemReader | undefined {
    return this.byId.get(idOf(item));
  }

  start(event: Placed, item: Item): void {
    const open = this.unfinished.get(event.output_index ?? this.latest);
    const isAnother = !!open?.id && open.id !== idOf(item);
    this.crowded ||= isAnother;
    this.name(open && !isAnother ? open : this.add(event), item).start(item);
  }

  finish(event: Placed, item: Item): void {
    const reader = this.name(this.finishing(event, item) ?? this.add(event), item);
    const place = event.output_index ?? this.latest;
    if (this.unfinished.get(place) === reader) this.unfinished.delete(place);
    reader.finish(item);
  }

  private finishing(event: Placed, item: Item): ItemReader | undefined {
    const placed = this.find(event);
    const named = this.named(item);
    if (named && !named.done && (this.crowded || !placed || placed.done)) return named;
    if (!placed) {
      const open = this.unfinished.get(this.latest);
      return open && !open.done && !open.isBlank && open.says(item) ? open : undefined;
    }
    if (!placed.done) return placed;
    // A finished item is here: this is a repeat of it, or the next at the same index.
    const hasText = item.type === 'message' || item.type === 'reasoning';
    return placed.id === idOf(item) && (!hasText || placed.says(item)) ? placed : undefined;
  }

  private add({ output_index }: Placed): ItemReader {
    const reader = this.create();
    this.latest = output_index ?? this.latest;
    this.placed.set(this.latest, reader);
    this.unfinished.set(this.latest, reader);
    return reader;
  }

  private name(reader: ItemReader, item: Item): ItemReader {
    reader.id = idOf(item);
    for (const id of [reader.id, 'id' in item && item.id]) if (id && !this.byId.has(id)) this.byId.set(id, reader);
    return reader;
  }
}

function idOf(item: Item): string | undefined {
  return ('call_id' in item && item.call_id) || ('id' in item && item.id) || undefined;
}
