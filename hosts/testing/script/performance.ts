import { type Dialect, isWritable } from '../../../lib/codec/dialect.js';
import { Encoding } from '../../../lib/codec/encode/encoding.js';
import { failedWith } from '../../../lib/events/ending.js';
import { Lifecycle } from '../../../lib/events/lifecycle.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { defaultLimits } from '../../../lib/limits.js';
import { Actor } from './actor.js';
import { Move } from './moves.js';

/** Gives `run-1`, `run-2`, `call-1`…, counting for each prefix. */
export type Ids = (prefix?: string) => string;

export function countingIds(): Ids {
  const counts = new Map<string, number>();
  return (prefix = 'id') => {
    const count = (counts.get(prefix) ?? 0) + 1;
    counts.set(prefix, count);
    return `${prefix}-${count}`;
  };
}

/** A lifecycle that supplies starts and ends without a word, as that is what it is there for. */
export function quietLifecycle(emit: (event: RunEvent) => void): Lifecycle {
  return new Lifecycle({
    report: { lose() {}, repair() {} },
    limits: defaultLimits,
    sinkFor: () => (event) => emit(event),
  });
}

interface Setting {
  readonly dialect: Dialect | undefined;
  readonly ids: Ids;
  readonly now: () => number;
  readonly emit: (event: unknown) => void;
}

/** One script being played, as run events or in a dialect. */
export class Performance {
  private readonly actor: Actor;
  private readonly encoding: Encoding<unknown, object> | undefined;
  private isCut = false;

  constructor({ dialect, ids, now, emit }: Setting) {
    if (dialect && !isWritable(dialect))
      throw new TypeError(`${dialect.id} is read-only, so a script cannot write it.`);
    const encoding = dialect && new Encoding(dialect, { now }, emit);
    this.encoding = encoding;
    this.actor = new Actor(quietLifecycle(encoding ? (event) => encoding.push(event) : emit), ids);
  }

  play(move: Move): void {
    if (!(move instanceof Move)) throw new TypeError('A script takes moves, such as say("Hi") or emit(event).');
    if (this.isCut) throw new Error('The script has a move after cut().');
    if (move.act) move.act(this.actor);
    else this.isCut = true;
  }

  complete(): void {
    if (this.isCut) return;
    this.actor.leave();
    this.encoding?.complete();
  }

  /** A connection that fails just stops, but `decode` ends its open runs first. */
  fail(error: unknown): void {
    if (!this.isCut && !this.encoding) this.actor.leave(failedWith(error));
  }
}
