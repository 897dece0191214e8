import { Recent } from '../../kit.js';
import type { MessageContent, MessageOutcome, Payload } from './schema.js';

type Sent = Payload<'agent.user_message.sent'>;

const closedMessagesKept = 100;
const passedOver = new Set<MessageOutcome | undefined>(['merged', 'superseded', 'rejected']);

/** One agent's user messages, by id: those that wait for a turn, and how the latest ones ended. */
export class Inbox {
  readonly waiting: Recent<string, Sent>;
  /** For a waiting message, those that were merged into it. */
  private readonly merged: Recent<string, string[]>;
  /** A message's ending is reported three times, and early versions announce a message after closing it. */
  private readonly closed = new Recent<string, MessageOutcome>(closedMessagesKept);

  constructor(capacity: number) {
    this.waiting = new Recent(capacity);
    this.merged = new Recent(capacity);
  }

  add(sent: Sent): void {
    this.waiting.set(sent.messageId, sent);
    this.closed.delete(sent.messageId);
  }

  /** Hands a message to its turn: its prompt, if that was seen, and the ids of all that the turn answers. */
  take(id: string, mergedFrom: readonly string[] = []): { content: MessageContent | undefined; ids: string[] } {
    const content = this.waiting.get(id)?.content;
    const ids = [...new Set([...(this.merged.get(id) ?? []), ...mergedFrom, id])];
    this.waiting.delete(id);
    this.merged.delete(id);
    this.closed.delete(id);
    return { content, ids };
  }

  /** A later report of an ending counts only if it turns a success into a failure. */
  isNews(id: string, outcome: MessageOutcome): boolean {
    const earlier = this.closed.get(id);
    return earlier === undefined || (earlier === 'completed' && outcome === 'error');
  }

  /** Without an `outcome`, the one that was reported before stands. */
  close(id: string, outcome: MessageOutcome | undefined, mergedInto: string | undefined): void {
    if (mergedInto !== undefined) this.merged.set(mergedInto, [...(this.merged.get(mergedInto) ?? []), id]);
    if (outcome) this.closed.set(id, outcome);
    this.waiting.delete(id);
  }

  isClosed(id: string): boolean {
    return this.closed.has(id);
  }

  neverRuns(id: string): boolean {
    return passedOver.has(this.closed.get(id));
  }
}
