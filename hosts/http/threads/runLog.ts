import type { RunEvent } from '../../../lib/events/schema.js';

/** `thread` stands for a caller and their thread id together. Either field may hold any characters. */
export interface RunAddress {
  readonly thread: string;
  readonly run: string;
}

/** How far a run has come. */
export interface RunStatus {
  /** A run is cut into segments where it waits for approval. Each is one HTTP response, and they count from 0. */
  readonly segment: number;
  /** Whether nothing more will be added. */
  readonly final?: boolean;
}

/** One with no event only shows that the run's process is alive. */
export interface LogEntry extends RunStatus {
  readonly event?: RunEvent;
}

export interface LogHooks {
  /** Somebody, in any process, has called `watch`. */
  onWatched(): void;
  /** The log is full or out of reach, and the run must end. */
  onFailure(error: Error): void;
}

export interface LogWriter {
  /** Never throws, and never waits. */
  append(entry: LogEntry): void;
  /** A promise while the log has fallen behind. */
  ready(): Promise<void> | undefined;
}

/** Where runs are kept for their viewers: in this process, or somewhere that several share. */
export interface RunLog {
  write(address: RunAddress, hooks: LogHooks): LogWriter;
  /** The status of a run, by default the thread's latest, and the time of its last entry. None, if it is not kept. */
  find(thread: string, run?: string): Promise<(RunStatus & { readonly run: string; readonly at: number }) | undefined>;
  /** A run's entries from the first, in batches, up to its final one. It reads only as it is pulled, and stops at an abort. */
  read(address: RunAddress, signal: AbortSignal): AsyncIterable<readonly LogEntry[]>;
  /** Tells the run's writer that it has a viewer. */
  watch(address: RunAddress): void;
}
