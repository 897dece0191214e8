import { deferred } from '../bridges/live/outlet.js';
import type { LogEntry, LogWriter, RunStatus } from '../http/threads/runLog.js';
import { logVersion, type Piece } from './logFormat.js';

const longestPiece = 128 * 1024;
const mostUnstored = 8 * longestPiece;

/** Stores a run's entries in order. What comes while one piece awaits its acknowledgement goes together in the next. */
export class PieceWriter implements LogWriter {
  private readonly run: string;
  private readonly maxPayload: () => number;
  private readonly store: (piece: Piece) => Promise<void>;
  private readonly onEnd: (error?: unknown) => void;
  private text = '';
  private status: RunStatus = { segment: 0 };
  private number = 0;
  private busy = false;
  private broken = false;
  private room: ReturnType<typeof deferred> | undefined;

  constructor(
    run: string,
    maxPayload: () => number,
    store: (piece: Piece) => Promise<void>,
    onEnd: (error?: unknown) => void,
  ) {
    this.run = run;
    this.maxPayload = maxPayload;
    this.store = store;
    this.onEnd = onEnd;
  }

  append(entry: LogEntry): void {
    if (this.broken) return;
    this.text += `${JSON.stringify(entry)}\n`;
    this.status = entry;
    if (!this.busy) void this.drain();
  }

  ready(): Promise<void> | undefined {
    if (this.text.length < mostUnstored) return undefined;
    this.room ??= deferred();
    return this.room.done;
  }

  private async drain(): Promise<void> {
    this.busy = true;
    try {
      // Entries that come in one tick go in one piece.
      await undefined;
      while (this.text !== '') {
        // A character is at most six bytes, as an escape. The rest is room for the other fields and the headers.
        const pieceLength = Math.min(longestPiece, Math.ceil(this.maxPayload() / 8));
        const text = this.text.slice(0, pieceLength);
        this.text = this.text.slice(pieceLength);
        const final = (this.text === '' && this.status.final) || undefined;
        const { run, status } = this;
        await this.store({
          version: logVersion,
          run,
          number: this.number++,
          at: Date.now(),
          segment: status.segment,
          final,
          text,
        });
        this.makeRoom();
        if (final) this.onEnd();
      }
    } catch (error) {
      this.broken = true;
      this.text = '';
      this.makeRoom();
      this.onEnd(error);
    }
    this.busy = false;
  }

  private makeRoom(): void {
    this.room?.resolve();
    this.room = undefined;
  }
}
