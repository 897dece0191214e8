import { isDelta } from '../../../lib/events/schema.js';
import { checkAmounts } from '../../../operators/support/checkAmounts.js';
import { after, type Timer } from '../timers.js';
import type { LogEntry, LogHooks, RunAddress, RunLog } from './runLog.js';

interface MemoryLogOptions {
  /** How long a finished run can be replayed. The default is five minutes. */
  readonly keepMs?: number;
  /** About how much one run may hold before it is failed. The default is 64 MiB. */
  readonly maxRunBytes?: number;
  /** The same for all runs together, of which finished ones make room first. The default is 512 MiB. */
  readonly maxBytes?: number;
}

interface Kept extends RunAddress {
  entries: LogEntry[] | undefined;
  bytes: number;
  at: number;
  readonly hooks: LogHooks;
  readonly waiting: Set<() => void>;
}

const batchLength = 256;
const bytesOfEntry = 150;
const keyOf = ({ thread, run }: RunAddress) => JSON.stringify([thread, run]);

/** The default log, in this process's memory. */
export function memoryRunLog(options: MemoryLogOptions = {}): RunLog {
  const { keepMs = 300_000, maxRunBytes = 64 * 2 ** 20, maxBytes = 512 * 2 ** 20 } = options;
  checkAmounts('memoryRunLog', { keepMs, maxRunBytes, maxBytes });
  const runs = new Map<string, Kept>();
  const latest = new Map<string, Kept>();
  /** Oldest first. */
  const finished = new Map<Kept, Timer>();
  let bytes = 0;

  function forget(kept: Kept): void {
    clearTimeout(finished.get(kept));
    finished.delete(kept);
    runs.delete(keyOf(kept));
    if (latest.get(kept.thread) === kept) latest.delete(kept.thread);
    bytes -= kept.bytes;
    // A client that has stalled still holds the run, and must not hold its entries.
    kept.entries = undefined;
  }

  function append(kept: Kept, entry: LogEntry): void {
    const size = bytesOfEntry + sizeOf(entry);
    kept.entries?.push(entry);
    kept.bytes += size;
    bytes += size;
    if (entry.final || !entry.event) kept.at = Date.now();
    for (const old of finished.keys()) {
      if (bytes <= maxBytes) break;
      forget(old);
    }
    for (const wake of kept.waiting) wake();
    if (entry.final)
      finished.set(
        kept,
        after(keepMs, () => forget(kept)),
      );
    else if (kept.bytes > maxRunBytes || bytes > maxBytes) kept.hooks.onFailure(new RangeError('The run log is full.'));
  }

  return {
    write(address, hooks) {
      const kept: Kept = { ...address, entries: [], bytes: 0, at: Date.now(), hooks, waiting: new Set() };
      runs.set(keyOf(address), kept);
      latest.set(address.thread, kept);
      return { append: (entry) => append(kept, entry), ready: () => undefined };
    },

    async find(thread, run) {
      const kept = run === undefined ? latest.get(thread) : runs.get(keyOf({ thread, run }));
      const last = kept?.entries?.at(-1);
      return kept && last && { run: kept.run, segment: last.segment, final: last.final, at: kept.at };
    },

    async *read(address, signal) {
      const kept = runs.get(keyOf(address));
      let resume = () => {};
      const wake = () => resume();
      kept?.waiting.add(wake);
      signal.addEventListener('abort', wake);
      try {
        for (let position = 0; kept?.entries && !signal.aborted; ) {
          const batch = kept.entries.slice(position, position + batchLength);
          position += batch.length;
          if (batch.length === 0) await new Promise<void>((resolve) => (resume = resolve));
          else yield batch;
          if (batch.at(-1)?.final) return;
        }
      } finally {
        kept?.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
      }
    },

    watch: (address) => runs.get(keyOf(address))?.hooks.onWatched(),
  };
}

function sizeOf({ event }: LogEntry): number {
  return event && isDelta(event.type) && 'text' in event
    ? (event.text?.length ?? 0)
    : (JSON.stringify(event)?.length ?? 0);
}
