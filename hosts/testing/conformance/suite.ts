import fc from 'fast-check';
import { type Dialect, isWritable, type WritableDialect } from '../../../lib/codec/dialect.js';
import { dialects } from '../../../lib/dialects/index.js';
import { inContext } from '../failure.js';
import { type Check, generatedChecks, prefixed, type Sample, type Subject, sampleChecks } from './checks.js';

export interface ConformanceOptions<Event = unknown> {
  /** A read-only dialect needs at least one, as nothing else can make its streams. */
  readonly samples?: readonly Sample[];
  /** Whether a stream that stops after `read` has shown an ending. By default, only a run's last event does. */
  showsEnding?(read: readonly Event[]): boolean;
  /** The dialects to translate into. The default is every built-in one that can be written. */
  readonly targets?: readonly WritableDialect[];
  /** Another seed gives other runs. The default is fixed, so a result repeats. */
  readonly seed?: number;
  /** Multiplies the number of generated runs. The default is 1. */
  readonly effort?: number;
}

/** The checks of {@link assertConforms}, one by one, for a runner to name and time. */
export function conformanceChecks<Event>(dialect: Dialect<Event>, options: ConformanceOptions<Event> = {}): Check[] {
  const { samples = [], seed = 20_270_102, effort = 1, showsEnding = () => false }: ConformanceOptions = options;
  const { targets = Object.values<Dialect>(dialects).filter(isWritable) } = options;
  if (!(effort > 0)) throw new RangeError('The effort must be above 0.');
  if (targets.length === 0) throw new RangeError('At least one target is needed.');
  if (!isWritable(dialect) && samples.length === 0)
    throw new TypeError(`${dialect.id} is read-only, so it needs samples.`);
  const holds: Subject['holds'] = (cases, property) =>
    fc.assert(property, { seed, numRuns: Math.ceil(cases * effort), includeErrorInReport: true });
  const subject = { showsEnding, targets, holds };
  return [
    ...samples.flatMap((sample, index) => prefixed(`sample ${index + 1}`, sampleChecks(dialect, sample, subject))),
    ...(isWritable(dialect) ? generatedChecks(dialect, subject) : []),
  ];
}

/**
 * Holds a dialect to what the built-in ones are held to, and fails with the first check that it does not pass.
 *
 * @example
 * it('conforms', () => assertConforms(acme, { samples }), 60_000);
 */
export function assertConforms<Event>(dialect: Dialect<Event>, options?: ConformanceOptions<Event>): void {
  for (const { name, run } of conformanceChecks(dialect, options)) {
    try {
      run();
    } catch (error) {
      throw inContext(`${dialect.id} fails the check "${name}".`, error);
    }
  }
}
