import { longestDelay } from '../../lib/longestDelay.js';

type Timer = ReturnType<typeof setTimeout>;

/** Housekeeping must not keep a process alive. Outside Node a timer is a number, and does not. */
function unref(timer: Timer): Timer {
  timer.unref?.();
  return timer;
}

export const after = (ms: number, action: () => void) => unref(setTimeout(action, Math.min(ms, longestDelay)));
export const every = (ms: number, action: () => void) => unref(setInterval(action, Math.min(ms, longestDelay)));
export type { Timer };
