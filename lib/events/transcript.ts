import type { Follower } from './follower.js';
import type { Message } from './message.js';
import { MessageWriter } from './messageWriter.js';
import type { RunEvent } from './schema.js';

/** The messages of a conversation, oldest first. It only grows, so a message's position identifies it. */
export type Transcript = readonly Message[];

/** Folds run events into a {@link Transcript}. An event costs the same however many messages there are. */
export class Transcriber {
  private readonly messages: Message[];
  private readonly follower: Follower;
  private snapshot: Transcript | undefined;

  constructor(history: Transcript = []) {
    const { length } = history;
    this.messages = [...history];
    this.follower = new MessageWriter((message, position) => {
      this.messages[length + position] = message;
      this.snapshot = undefined;
    }).follower;
  }

  /** Whether a run is open. */
  get running(): boolean {
    return this.follower.runs.size > 0;
  }

  push(event: RunEvent): void {
    this.follower.push(event);
  }

  /** Ends the open runs as `truncated`. */
  complete(): void {
    this.follower.complete();
  }

  /** Ends the open runs as `error`. */
  fail(error: unknown): void {
    this.follower.fail(error);
  }

  /** The transcript so far: one copy of an array of references, made only when something has changed. */
  result(): Transcript {
    this.snapshot ??= this.messages.slice();
    return this.snapshot;
  }
}
