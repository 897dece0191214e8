import { concat, defer, merge, type Observable, of, Subject } from 'rxjs';
import { CatchUp } from '../../lib/events/catchUp.js';
import { aborted } from '../../lib/events/ending.js';
import { Follower } from '../../lib/events/follower.js';
import type { RunEvent } from '../../lib/events/schema.js';
import type { Limits } from '../../lib/limits.js';
import { stateful } from './stateful.js';

/** A stage that hands a stream to any number of viewers. Each gets what it has missed, and then the live events. */
export class Broadcast {
  ended = false;
  private readonly live = new Subject<RunEvent>();
  private readonly log: CatchUp;
  private readonly follower: Follower;

  constructor(limits: Limits) {
    this.log = new CatchUp(limits);
    this.follower = new Follower(() => {
      const keep = this.log.sink();
      return (event, subject) => {
        keep(event, subject);
        this.live.next(event);
      };
    });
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

  push(event: RunEvent): void {
    this.follower.push(event);
    this.log.checkSize();
  }

  complete(): void {
    this.follower.complete();
    this.ended = true;
    this.live.complete();
  }

  fail(error: unknown): void {
    this.follower.fail(error);
    this.ended = true;
    this.live.error(error);
  }

  /** The source was let go before it had ended. */
  abort(): void {
    this.follower.close(aborted);
    this.complete();
  }
}
