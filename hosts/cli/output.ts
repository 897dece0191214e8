import { createWriteStream, fstatSync, type Stats, statSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { causeOf, printable } from './terminal.js';

/** Whoever was reading the output has gone, as `head` does. That is no fault. */
export class ClosedPipe extends Error {}

/** A file or standard output. A file is created by the first write, so a command that fails before it leaves it alone. */
export class Output {
  private readonly file: string | undefined;
  private opened: Writable | undefined;

  constructor(file?: string, input?: { readonly name: string; readonly stats: Stats }) {
    this.file = file === '-' ? undefined : file;
    const stats = this.file === undefined ? fstatSync(1) : statSync(this.file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.dev === input?.stats.dev && stats.ino === input.stats.ino) {
      throw new Error(`the output is the same file as ${input.name}. Write to another.`);
    }
  }

  get isTerminal(): boolean {
    return this.file === undefined && process.stdout.isTTY;
  }

  /** Resolves once the text has been handed over, which is what holds the input back. */
  write(text: string): Promise<void> {
    return this.writeStyled(this.isTerminal ? printable(text) : text);
  }

  /** For text whose only control characters are our own. */
  writeStyled(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.stream.write(text, (error) => (error ? reject(this.explain(error)) : resolve()));
    });
  }

  /** Writes all that a source has ready. */
  async drain(source: { take(): string }): Promise<void> {
    for (let text = source.take(); text !== ''; text = source.take()) await this.write(text);
  }

  async close(): Promise<void> {
    if (this.file === undefined) return;
    await finished(this.stream.end()).catch((error: Error) => Promise.reject(this.explain(error)));
  }

  private get stream(): Writable {
    // A failed write is reported through its callback.
    this.opened ??= (this.file === undefined ? process.stdout : createWriteStream(this.file)).on('error', () => {});
    return this.opened;
  }

  private explain(error: Error): Error {
    const cause = this.opened?.errored ?? error;
    if ('code' in cause && cause.code === 'EPIPE') return new ClosedPipe();
    return new Error(`cannot write ${this.file ?? 'standard output'}: ${causeOf(cause)}.`);
  }
}
