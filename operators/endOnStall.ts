import type { MonoTypeOperatorFunction } from 'rxjs';
import { failed } from '../lib/events/ending.js';
import { Follower } from '../lib/events/follower.js';
import type { OpenRun } from '../lib/events/openRun.js';
import type { RunEvent } from '../lib/events/schema.js';
import { checkAmounts } from './support/checkAmounts.js';
import { type TimeOptions, timed } from './support/timed.js';

interface StallOptions extends TimeOptions {
  /** How long the first run may take to start. Use `Infinity` on a stream that waits for a prompt, such as a bus. */
  readonly firstMs?: number;
  /** How long the stream may be silent while a tool call waits for its result. */
  readonly toolMs?: number;
}

/**
 * When nothing comes for `ms`, ends the open runs as `error` with the code `stalled`, unsubscribes from the source and
 * completes. If no run has started yet, it makes one to carry the failure. Time between runs does not count, nor
 * time spent waiting for an approval. `firstMs` and `toolMs` default to `ms`.
 *
 * @example
 * events.pipe(endOnStall(6));
 * // in:  -run.start-Hel------------lo-|
 * // out: -run.start-Hel-----(text.end response.end step.end run.end:error |)
 */
export function endOnStall(ms: number, options: StallOptions = {}): MonoTypeOperatorFunction<RunEvent> {
  const { firstMs = ms, toolMs = ms } = options;
  checkAmounts('endOnStall', { ms, firstMs, toolMs });
  const shortest = Math.min(ms, toolMs);
  const patienceOf = (run: OpenRun) => {
    if (run.approvals.size > 0) return Infinity;
    const waits = [...run.calls.values()].some((call) => !call.streaming && !call.cut);
    if (!waits || run.children.size > 0) return ms;
    if (!run.responding) return toolMs;
    // A provider's own tool runs inside the response, and several sources end a response only after its tools.
    const writing = run.responding.blocks.some((block) => (block.kind === 'call' ? block.streaming : block.open));
    return writing ? ms : Math.max(ms, toolMs);
  };

  return timed(options, (emit, clock) => {
    const follower = new Follower(() => emit);
    let heard = clock.now();
    let started = false;
    let alarmAt = Infinity;
    // One alarm serves many events: when it goes off early, it is set again.
    const wakeBy = (time: number, now: number) => {
      if (time >= alarmAt) return;
      alarmAt = time;
      clock.wakeIn(time - now);
    };
    const patience = () => {
      if (!started) return firstMs;
      return follower.runs.size === 0 ? Infinity : Math.max(...Array.from(follower.runs.values(), patienceOf));
    };
    wakeBy(heard + firstMs, heard);
    return {
      push(event) {
        follower.push(event);
        started ||= event.run !== undefined;
        heard = clock.now();
        wakeBy(heard + (started ? shortest : firstMs), heard);
      },
      wake() {
        alarmAt = Infinity;
        const [now, allowed] = [clock.now(), patience()];
        if (now < heard + allowed) return wakeBy(heard + allowed, now);
        if (!started) follower.push({ type: 'run.start', run: 'stalled' });
        follower.close(failed(`The run stalled: nothing came for ${allowed} ms.`, 'stalled'));
        clock.finish();
      },
      complete() {
        follower.complete();
        clock.finish();
      },
      fail: (error) => follower.fail(error),
    };
  });
}
