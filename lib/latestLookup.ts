/**
 * A lookup that remembers its latest answer. Events come in runs of one kind, and a string that has just been parsed
 * is several times cheaper to compare than to hash.
 */
export class LatestLookup<Key, Value> {
  private readonly find: (key: Key) => Value | undefined;
  private key: Key | undefined;
  private value: Value | undefined;

  constructor(find: (key: Key) => Value | undefined) {
    this.find = find;
  }

  get(key: Key): Value | undefined {
    if (key !== this.key) {
      this.value = this.find(key);
      this.key = key;
    }
    return this.value;
  }
}
