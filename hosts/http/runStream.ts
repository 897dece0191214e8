import type { Stage } from '../../lib/codec/stage.js';
import { failed } from '../../lib/events/ending.js';
import type { RunEvent } from '../../lib/events/schema.js';
import type { LogEntry } from './threads/runLog.js';
import type { FoundRun, Threads } from './threads/threads.js';
import { every } from './timers.js';

/** Makes a protocol's events of a run's. It must give the same ones each time, as they are resumed by their count. */
export type View = (emit: (event: unknown, isCounted?: boolean) => void) => Stage<RunEvent>;

interface Viewing {
  readonly run: FoundRun;
  readonly view: View;
  /** What the client has already: the segments before this one, or this many events. */
  readonly fromSegment?: number;
  readonly skip?: number;
  /** What ends the body, for a protocol that has such a mark. */
  readonly trailer: string;
  readonly keepAliveMs: number;
  readonly signal: AbortSignal;
}

const lost = failed('The server lost track of the run.', 'stalled');

/**
 * A run as server-sent events, up to the end of the segment that it had reached. The log is read only as the client
 * reads, so one that stalls holds a position and no more.
 */
export function runStream(threads: Threads, viewing: Viewing): ReadableStream<Uint8Array> {
  const { run, fromSegment = 0, skip = 0, trailer, keepAliveMs, signal } = viewing;
  const { stallMs, onError } = threads.settings;
  const encoder = new TextEncoder();
  const leaving = new AbortController();
  const batches = threads.view(run, leaving.signal)[Symbol.asyncIterator]();
  let output: ReadableStreamDefaultController<Uint8Array>;
  let text = '';
  let count = 0;
  let segment = 0;
  /** The segment's run, while it is open. */
  let open: string | undefined;
  /** Since when the log has been awaited, while it is. */
  let waitingSince: number | undefined;
  /** Since when the client has been given nothing. */
  let quietSince = 0;

  const stage = viewing.view((event, isCounted = true) => {
    if (isCounted) count++;
    if (segment < fromSegment || (count <= skip && (isCounted || skip > 0))) return;
    text += `data: ${JSON.stringify(event)}\n${isCounted ? `id: ${run.run}.${count}\n` : ''}\n`;
  });

  /** Returns whether the response is complete. */
  function take(batch: readonly LogEntry[]): boolean {
    for (const { event, segment: position, final } of batch) {
      if (!event) continue;
      segment = position;
      open ??= event.run;
      stage.push(event);
      if (event.type !== 'run.end' || event.run !== open) continue;
      open = undefined;
      if (final || segment >= run.segment) return true;
    }
    return false;
  }

  function finish(): void {
    if (leaving.signal.aborted) return;
    output.enqueue(encoder.encode(text + trailer));
    output.close();
    leave();
  }

  function giveUp(): void {
    if (leaving.signal.aborted) return;
    const id = open ?? `${run.run}.lost`;
    // These events are not the log's, so they must not be skipped as some that the client has.
    [segment, count] = [Infinity, Math.max(count, skip)];
    if (open === undefined) stage.push({ type: 'run.start', run: id });
    stage.push({ type: 'run.end', run: id, ...lost });
    finish();
  }

  const ticks = every(Math.min(keepAliveMs, stallMs / 3), () => {
    if (waitingSince === undefined) return;
    const now = Date.now();
    if (now - waitingSince >= stallMs) return giveUp();
    if (now - quietSince < keepAliveMs / 2) return;
    quietSince = now;
    if (output.desiredSize === 0) output.enqueue(encoder.encode(': keep-alive\n\n'));
  });

  function leave(): void {
    clearInterval(ticks);
    signal.removeEventListener('abort', finish);
    leaving.abort();
    void batches.return?.();
  }

  async function pull(): Promise<void> {
    quietSince = Date.now();
    try {
      while (text === '') {
        waitingSince = Date.now();
        const next = await batches.next();
        if (next.done) return giveUp();
        if (take(next.value)) return finish();
      }
    } catch (error) {
      onError(error);
      return giveUp();
    } finally {
      waitingSince = undefined;
    }
    if (!leaving.signal.aborted) output.enqueue(encoder.encode(text));
    text = '';
  }

  return new ReadableStream(
    {
      start(controller) {
        output = controller;
        signal.addEventListener('abort', finish);
        if (signal.aborted) finish();
      },
      pull,
      cancel: leave,
    },
    { highWaterMark: 0 },
  );
}
