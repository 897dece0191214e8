const tailLength = 2048;

/**
 * Text that grows by many small pieces. With a plain `+=` the engine keeps a rope node alive for every piece, and
 * collecting around them costs more than all the rest of a translation. Here they are flattened in runs, and die young.
 */
export class TextBuffer {
  private head = '';
  private tail = '';
  /** Reading a character is what makes an engine flatten a string. Keeping it stops the read from being optimised away. */
  protected lastRead = 0;

  get length(): number {
    return this.head.length + this.tail.length;
  }

  add(piece: string): void {
    this.tail += piece;
    if (this.tail.length < tailLength) return;
    this.lastRead = this.tail.charCodeAt(0);
    this.head += this.tail;
    this.tail = '';
  }

  toString(): string {
    return this.head + this.tail;
  }
}
