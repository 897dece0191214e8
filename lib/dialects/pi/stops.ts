import type { StopReason } from '../../kit.js';

/** pi has no stop reason for these two, so they travel in `rawStopReason`, under Anthropic's names. */
export const rawStopNames: Partial<Record<StopReason, string>> = { refusal: 'refusal', pause: 'pause_turn' };

export const rawStops = new Map<string | undefined, StopReason>([
  ['refusal', 'refusal'],
  ['pause_turn', 'pause'],
]);
