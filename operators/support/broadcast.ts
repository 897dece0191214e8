import { concat, defer, merge, type Observable, of, Subject } from 'rxjs';
import { CatchUp } from '../../lib/events/catchUp.js';
import type { RunSink } from '../../lib/events/openRun.js';
import type { RunEvent } from '../../lib/events/schema.js';
import type { Limits } from '../../lib/limits.js';
import { stateful } from './stateful.js';

/** Hands what a follower gives it to any number of viewers. Each gets what it has missed, and then the live events. */
export class Broadcast {
  ended = false;
  private readonly live = new Subject<RunEvent>();
  private readonly log: CatchUp;

  constructor(limits: Limits) {
    this.log = new CatchUp(limits);
  }

  readonly view: Observable<RunEvent> = defer(() => {
    const missed = this.log.events();
    if (this.ended) return concat(missed, this.live);
    // Listening starts first, so an event that the viewer provokes while it catches up waits its turn and is not lost.
    return merge(this.live, of(undefined)).pipe(
      stateful<RunEvent | undefined, RunEvent>((emit) => ({
        push(event) {
          if (event) return emit(event);
          for (const past of missed.splice(0)) emit(past);
        },
      })),
    );
  });

  /** The receiver of one run's events, or of those that fall between runs. */
  sink(): RunSink {
    const keep = this.log.sink();
    return (event, subject) => {
      keep(event, subject);
      this.live.next(event);
    };
  }

  /** Throws once too much is kept. Ask between events, so that a run can always be closed. */
  checkSize(): void {
    if (!this.ended) this.log.checkSize();
  }

  complete(): void {
    this.ended = true;
    this.live.complete();
  }

  fail(error: unknown): void {
    this.ended = true;
    this.live.error(error);
  }
}
