import type { Diagnostic } from '../../lib/diagnostics.js';
import { count, oneLine } from './terminal.js';

/** Counts a command's losses and repairs by code. */
export class Tally {
  private readonly counts = { loss: new Map<string, number>(), repair: new Map<string, number>() };
  private readonly lineOf: (() => number) | undefined;

  /** With `lineOf`, each one is also printed as it happens. */
  constructor(lineOf?: () => number) {
    this.lineOf = lineOf;
  }

  readonly add = ({ kind, code, message }: Diagnostic): void => {
    this.counts[kind].set(code, (this.counts[kind].get(code) ?? 0) + 1);
    if (this.lineOf) console.error(`line ${this.lineOf()}: ${kind} ${code}: ${oneLine(message)}`);
  };

  get isEmpty(): boolean {
    return this.counts.loss.size + this.counts.repair.size === 0;
  }

  toString(): string {
    const describe = (codes: Map<string, number>, singular: string, plural?: string) => {
      const total = [...codes.values()].reduce((sum, times) => sum + times, 0);
      const detail = [...codes].map(([code, times]) => `${code} ${times}`).join(', ');
      return count(total, singular, plural) + (total > 0 ? ` (${detail})` : '');
    };
    return `${describe(this.counts.loss, 'loss', 'losses')}, ${describe(this.counts.repair, 'repair')}`;
  }
}
