import type { Reporter } from '../diagnostics.js';
import type { RunEvent, RunEventOf } from './schema.js';

/** A provider refuses a signature whose block has changed, so one waits here until it is known whether it has. */
export class SignatureGuard {
  /** Set by whoever rewrites the block. */
  changed = false;
  private ended = false;
  private waiting: RunEventOf<'signature'> | undefined;
  private readonly kind: RunEventOf<'signature'>['of'];
  private readonly emit: (event: RunEvent) => void;
  private readonly report: Reporter;

  constructor(kind: RunEventOf<'signature'>['of'], emit: (event: RunEvent) => void, report: Reporter) {
    this.kind = kind;
    this.emit = emit;
    this.report = report;
  }

  offer(signature: RunEventOf<'signature'>): void {
    if (!this.ended) this.waiting = signature;
    else if (this.admits()) this.emit(signature);
  }

  /** The block can change no more. */
  end(): void {
    this.ended = true;
    if (this.waiting) this.offer(this.waiting);
  }

  /** Whether a signature still holds. If it does not, its loss is reported. */
  admits(): boolean {
    if (this.changed)
      this.report.lose(`${this.kind}-signatures`, `A signed ${this.kind} block was changed, and lost its signature.`);
    return !this.changed;
  }
}
