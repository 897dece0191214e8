/**
 * A lookup that remembers its latest answer. Events come in runs of one kind, and a string is several times cheaper
 * to compare than to hash, above all one that has just been parsed.
 */
export class LatestLookup<Key, Value> {
  private readonly find: (key: Key) => Value;
  private key: Key | undefined;
  private value: Value | undefined;

  constructor(find: (key: Key) => Value) {
    this.find = find;
  }

  get(key: Key): Value {
    if (this.value !== undefined && key === this.key) return this.value;
    const value = this.find(key);
    this.key = key;
    this.value = value;
    return value;
  }
}
