import { isDelta } from '../events/schema.js';
import { TextBuffer } from '../events/textBuffer.js';
import { isJsonObject, type JsonObject } from '../json.js';
import { LimitError, type Limits } from '../limits.js';

/** Names the field that holds a delta's text, or gives `undefined` for an event that is not a delta. */
export type DeltaField = (event: JsonObject) => string | undefined;

/** The deltas of run events, and of the model, strategy and session layers. */
const knownDeltas: DeltaField = (event) => {
  if (event.kind === 'text' || event.kind === 'thinking') return 'chunk' in event ? 'chunk' : 'text';
  return typeof event.type === 'string' && isDelta(event.type) ? 'text' : undefined;
};

interface Entry<Event> {
  readonly event: Event;
  /** For a delta that others have joined: where its text goes, all of that text, and how much of it was added. */
  merged?: { readonly field: string; readonly text: TextBuffer; added: number };
  next?: Entry<Event>;
}

/**
 * Events that wait for a slow reader. A short queue keeps them as they are; past a hundredth of the `held` limit,
 * adjacent deltas are merged. It throws a `LimitError` rather than hold more than `held` events, or more merged text
 * than `recordBytes`.
 */
export class EventQueue<Event> {
  length = 0;
  private first: Entry<Event> | undefined;
  private last: Entry<Event> | undefined;
  private mergedLength = 0;
  private readonly limits: Limits;
  private readonly deltaField: DeltaField;

  constructor(limits: Limits, deltaField = knownDeltas) {
    this.limits = limits;
    this.deltaField = deltaField;
  }

  push(event: Event): void {
    const { last, limits } = this;
    if (last && this.length * 100 >= limits.held && this.merge(last, event)) return;
    if (this.length >= limits.held) throw new LimitError('held', limits);
    this.last = { event };
    if (last) last.next = this.last;
    else this.first = this.last;
    this.length++;
  }

  /** Takes the oldest event, in a box since an event can be `undefined`. */
  shift(): { value: Event } | undefined {
    if (!this.first) return undefined;
    const { event, merged, next } = this.first;
    this.first = next;
    if (!next) this.last = undefined;
    this.length--;
    this.mergedLength -= merged?.added ?? 0;
    return { value: merged ? { ...event, [merged.field]: merged.text.toString() } : event };
  }

  clear(): void {
    this.first = this.last = undefined;
    this.length = this.mergedLength = 0;
  }

  private merge(entry: Entry<Event>, event: Event): boolean {
    const earlier = entry.event;
    if (!isJsonObject(earlier) || !isJsonObject(event)) return false;
    const field = this.deltaField(event);
    if (field === undefined) return false;
    const [start, text] = [earlier[field], event[field]];
    if (typeof start !== 'string' || typeof text !== 'string' || !differOnlyIn(field, earlier, event)) return false;
    if (this.mergedLength + text.length > this.limits.recordBytes) throw new LimitError('recordBytes', this.limits);
    if (!entry.merged) {
      entry.merged = { field, text: new TextBuffer(), added: 0 };
      entry.merged.text.add(start);
    }
    entry.merged.text.add(text);
    entry.merged.added += text.length;
    this.mergedLength += text.length;
    return true;
  }
}

/** A merged delta keeps the time of its first piece, so `at` may differ too. */
function differOnlyIn(field: string, left: JsonObject, right: JsonObject): boolean {
  const agrees = (key: string) => key === field || key === 'at' || left[key] === right[key];
  return Object.keys(left).every(agrees) && Object.keys(right).every(agrees);
}
