/**
 * A map that remembers its latest `capacity` entries, and at most an eighth more. A stream need never end, so what is
 * remembered of it has a bound.
 */
export class Recent<Key, Value> extends Map<Key, Value> {
  private readonly capacity: number;

  constructor(capacity: number) {
    super();
    this.capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.capacity * (9 / 8)) this.forgetOldest();
    return this;
  }

  /** Many at once, since finding the oldest means stepping over the gaps that earlier ones left. */
  private forgetOldest(): void {
    for (const oldest of this.keys()) {
      if (this.size <= this.capacity) return;
      this.delete(oldest);
    }
  }
}
