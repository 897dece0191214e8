/** The bounds on what a stream may ask us to hold. Every reader, decoder and encoder takes `limits` to adjust them. */
export interface Limits {
  /** Size of one JSON record, in UTF-8 bytes. */
  readonly recordBytes: number;
  /** Levels of sub-agents below a top-level run. */
  readonly subagentDepth: number;
  /** Levels of arrays and objects inside one JSON value. */
  readonly jsonDepth: number;
  /** Runs open at once, and parts open at once. */
  readonly open: number;
  /** Events waiting because the target's order rules do not allow them yet. */
  readonly held: number;
}

export const defaultLimits: Limits = {
  recordBytes: 64 * 1024 * 1024,
  subagentDepth: 64,
  jsonDepth: 1_000,
  open: 10_000,
  held: 100_000,
};

const units: Record<keyof Limits, string> = {
  recordBytes: 'bytes in one record',
  subagentDepth: 'levels of sub-agents',
  jsonDepth: 'levels of JSON nesting',
  open: 'open parts or runs',
  held: 'events waiting for their turn in the target dialect',
};

/** The stream went past one of the {@link Limits}. `onInvalid: 'skip'` does not apply to it. */
export class LimitError extends Error {
  override readonly name = 'LimitError';
  readonly code = 'limit';
  readonly limit: keyof Limits;

  constructor(limit: keyof Limits, limits: Limits) {
    super(`more than ${limits[limit]} ${units[limit]}. If the stream is sound, raise the "${limit}" limit.`);
    this.limit = limit;
  }
}

export function resolveLimits(overrides: Partial<Limits> = {}): Limits {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(defaultLimits, name)) {
      throw new RangeError(`Unknown limit "${name}". The limits are ${Object.keys(defaultLimits).join(', ')}.`);
    }
    if (!(value >= 0)) throw new RangeError(`The "${name}" limit must be a number, zero or more.`);
  }
  return { ...defaultLimits, ...Object.fromEntries(given) };
}
