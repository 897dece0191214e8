/** What a framer finds. */
export interface RecordSink {
  record(text: string, line: number): void;
  unframed(text: string, line: number): void;
  /** The input ended inside its framing, with no record to show for it. */
  cut(line: number): void;
}

/** Finds the records in a text that arrives in pieces. */
export interface Framer {
  feed(text: string): void;
  end(): void;
}
