const quietMs = 500;
const redrawMs = 100;
const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);

/** One line on a terminal that says how much has been read. A short job never shows it. */
export class Progress {
  private readonly terminal: { write(text: string): unknown };
  /** Zero for a pipe. */
  private readonly size: number;
  private dueAt = Date.now() + quietMs;
  private isShown = false;

  constructor(terminal: { write(text: string): unknown }, { size }: { readonly size: number }) {
    this.terminal = terminal;
    this.size = size;
  }

  update(bytes: number): void {
    if (Date.now() < this.dueAt) return;
    const { size } = this;
    const share = size >= bytes ? ` of ${megabytes(size)} MB (${Math.floor((100 * bytes) / size)}%)` : ' MB';
    this.terminal.write(`\r${megabytes(bytes)}${share}`);
    this.dueAt = Date.now() + redrawMs;
    this.isShown = true;
  }

  clear(): void {
    if (this.isShown) this.terminal.write('\r\x1b[K');
  }
}
