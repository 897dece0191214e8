import { isJsonObject } from '../json.js';
import { defaultLimits } from '../limits.js';
import { ControlRecord } from '../wire/control.js';
import type { Dialect } from './dialect.js';
import { InvalidEvent } from './errors.js';
import { validate } from './validate.js';
import { Variants } from './variants.js';

interface Suspect {
  readonly dialect: Dialect;
  readonly unwrap: ((record: unknown) => unknown) | undefined;
  score: number;
}

// A malformed event of a known type still points to its dialect, whose decoder can then say what is wrong with it.
const evidence = { valid: 2, malformed: 1, unknown: 0 };

/** Works out a stream's dialect from its first records. */
export class Detection {
  private readonly suspects: Suspect[];
  private settled = false;

  constructor(dialects: readonly Dialect[]) {
    // Dialects with one schema read the same streams, so the first of them stands for all.
    const distinct = dialects.filter((one, at) => dialects.findIndex(({ schema }) => schema === one.schema) === at);
    this.suspects = distinct.map((dialect) => ({ dialect, unwrap: dialect.unwrap?.(), score: 0 }));
  }

  /** Weighs one record. Returns the dialect as soon as the records so far point to one alone. */
  push(record: unknown): Dialect | undefined {
    if (record instanceof ControlRecord) return undefined;
    for (const suspect of this.suspects) {
      const verdict = judge(suspect, record);
      suspect.score += evidence[verdict];
      this.settled ||= verdict === 'valid';
    }
    const [only, rival] = this.candidates;
    return this.settled && !rival ? only : undefined;
  }

  /** The dialects that fit best so far; none, if no record was recognised. */
  get candidates(): Dialect[] {
    const best = Math.max(1, ...this.suspects.map(({ score }) => score));
    return this.suspects.filter(({ score }) => score === best).map(({ dialect }) => dialect);
  }
}

function judge({ dialect, unwrap }: Suspect, record: unknown): keyof typeof evidence {
  const event = unwrap ? unwrap(record) : record;
  if (!isJsonObject(event)) return 'unknown';
  const variant = Variants.of(dialect.readSchema ?? dialect.schema, dialect.body).find(event);
  if (!variant) return 'unknown';
  try {
    validate(variant, event, defaultLimits, dialect.openFields);
    return 'valid';
  } catch (error) {
    if (error instanceof InvalidEvent) return 'malformed';
    throw error;
  }
}
