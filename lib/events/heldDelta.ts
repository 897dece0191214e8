import { type DeltaType, isDelta, type RunEvent, type RunEventOf } from './schema.js';

type Delta = RunEventOf<DeltaType>;

export function isDeltaEvent(event: RunEvent): event is Delta {
  return isDelta(event.type);
}

/** Adjacent deltas of one block, waiting to go out in pieces of another size. */
export class HeldDelta {
  text = '';
  private first: Delta | undefined;
  private readonly emit: (delta: Delta) => void;

  constructor(emit: (delta: Delta) => void) {
    this.emit = emit;
  }

  /** Adds a delta. What is held goes out first if the two cannot be joined. */
  add(delta: Delta): void {
    const { first } = this;
    const joins = first?.id === delta.id && first.run === delta.run && first.type === delta.type && !delta.extra;
    if (!joins) this.release();
    this.first ??= delta;
    this.text += delta.text;
  }

  /** Emits the first `length` units as one delta. */
  release(length = this.text.length): void {
    const { first, text } = this;
    if (!first || length === 0) return;
    this.text = text.slice(length);
    if (this.text === '') this.first = undefined;
    else if (first.extra) this.first = { type: first.type, run: first.run, id: first.id, text: '' };
    this.emit({ ...first, text: text.slice(0, length) });
  }
}
