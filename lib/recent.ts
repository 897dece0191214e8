/** A map that forgets its oldest entry when it is full. A stream need never end, so what is remembered of it has a bound. */
export class Recent<Key, Value> extends Map<Key, Value> {
  private readonly capacity: number;

  constructor(capacity: number) {
    super();
    this.capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    if (this.size >= this.capacity) for (const oldest of this.keys()) if (this.delete(oldest)) break;
    return super.set(key, value);
  }
}
