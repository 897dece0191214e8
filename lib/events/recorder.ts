import { describeError, type RecordingEntry, recordingHeader } from './recording.js';
import type { RunEvent } from './schema.js';

/** Writes a recording: its header at once, and then one whole line at a time. */
export class Recorder {
  private readonly write: (line: string) => void;
  private readonly clock: { now(): number };
  private readonly start: number;
  private t = 0;

  constructor(write: (line: string) => void, clock: { now(): number }) {
    this.write = write;
    this.clock = clock;
    this.start = clock.now();
    this.writeLine(recordingHeader);
  }

  push(event: RunEvent): void {
    this.writeLine({ t: this.elapsed(), event });
  }

  complete(): void {
    this.writeLine({ t: this.elapsed(), complete: true });
  }

  fail(error: unknown): void {
    this.writeLine({ t: this.elapsed(), error: describeError(error) });
  }

  /** The clock can be set back, and a recording's time cannot. */
  private elapsed(): number {
    this.t = Math.max(this.t, this.clock.now() - this.start);
    return this.t;
  }

  private writeLine(line: RecordingEntry | typeof recordingHeader): void {
    this.write(`${JSON.stringify(line)}\n`);
  }
}
