import { type Call, hasDetails, type RunEventOf } from '../kit.js';

const freeLength = 16 * 1024;

/**
 * For protocols that show a running tool's output only as a snapshot of all of it. One for each piece would be
 * quadratic, so the snapshots of a call may add up to a small multiple of its output, and no more.
 */
export class SnapshotBudget {
  private readonly spent = new WeakMap<Call, number>();

  /** Whether this progress can be written as a snapshot. One that cannot is carried as it is. */
  allows(event: RunEventOf<'tool.progress'>, call: Call): boolean {
    if (!event.text || hasDetails(event)) return false;
    const spent = (this.spent.get(call) ?? 0) + call.output.length;
    if (!event.replace && spent > freeLength + 4 * call.output.length) return false;
    this.spent.set(call, spent);
    return true;
  }
}

/** The progress that a snapshot of a tool's whole output stands for. */
export function progressTo(snapshot: string, { output }: Call): { text: string; replace?: true } {
  return snapshot.startsWith(output) ? { text: snapshot.slice(output.length) } : { text: snapshot, replace: true };
}
