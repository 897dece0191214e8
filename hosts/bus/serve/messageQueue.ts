import { quote } from '../../../lib/diagnostics.js';
import type { Body } from '../../../lib/dialects/makaio/encodeBus.js';
import { type Message, merge } from './message.js';
import type { ServedAgent } from './servedAgent.js';
import { type RunTurn, turnRunner } from './turn.js';

type Closing = Body<'agent.complete'> & Body<'agent.user_message.completed'>;

interface Running {
  readonly message: Message;
  readonly controller: AbortController;
  /** Whether it was stopped to make way for an `immediate` message. */
  superseded: boolean;
}

const isImmediate = ({ deliveryMode }: Message) => deliveryMode === 'immediate';

/** Gives an agent its messages one at a time, and sees that each gets one `sent` and one `completed`. */
export class MessageQueue {
  private readonly served: ServedAgent;
  private readonly runTurn: RunTurn;
  private readonly waiting: Message[] = [];
  private running: Running | undefined;
  private working: Promise<void> | undefined;
  private holds = 0;
  private closed = false;

  constructor(served: ServedAgent) {
    this.served = served;
    this.runTurn = turnRunner(served);
  }

  get isClosed(): boolean {
    return this.closed;
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  /** Throws for a message that it cannot take, and has then said nothing of it. */
  add(message: Message): void {
    const { ids, content, deliveryMode } = message;
    const { maxWaiting = 1_000 } = this.served.options;
    if (this.closed) throw new Error("The agent's session is closed.");
    if (this.running?.message.ids.messageId === ids.messageId || this.positionOf(ids.messageId) >= 0) {
      throw new Error(`The message ${quote(ids.messageId)} has been sent before, and is not finished.`);
    }
    const hasToWait = this.isBusy || this.holds > 0;
    if (hasToWait && deliveryMode !== 'replace' && this.waiting.length >= maxWaiting) {
      throw new Error(`The agent's queue is full, with ${maxWaiting} messages waiting.`);
    }
    this.served.emit('agent.user_message.sent', { content, deliveryMode }, ids);
    // A subscriber may have closed the session on hearing of the message.
    if (this.closed) return this.settle(message, { outcome: 'cancelled' });
    const replaced = deliveryMode === 'replace' ? this.waiting.splice(0) : [];
    this.waiting.push(message);
    for (const other of replaced) this.settle(other, { outcome: 'superseded', supersededBy: ids.messageId });
    if (isImmediate(message) && this.running && !this.running.controller.signal.aborted) {
      this.running.superseded = true;
      this.running.controller.abort();
    }
    this.advance();
  }

  /** Cancels the message with this id, or with none the running one. Returns whether there was such a message. */
  cancel(messageId = this.running?.message.ids.messageId): boolean {
    const { running } = this;
    if (running && running.message.ids.messageId === messageId) {
      running.superseded = false;
      running.controller.abort();
      return true;
    }
    const position = this.positionOf(messageId);
    const [message] = position < 0 ? [] : this.waiting.splice(position, 1);
    if (message) this.settle(message, { outcome: 'cancelled' });
    return message !== undefined;
  }

  /** Starts no turn until `work` has settled. */
  async hold<Result>(work: Promise<Result>): Promise<Result> {
    this.holds++;
    try {
      return await work;
    } finally {
      this.holds--;
      this.advance();
    }
  }

  /** Cancels every message, and resolves once they have all been closed. */
  async close(): Promise<void> {
    this.closed = true;
    for (const message of this.waiting.splice(0)) this.settle(message, { outcome: 'cancelled' });
    this.cancel();
    await this.working;
  }

  /** An `immediate` message takes in all that wait before it, and the one whose turn it cut short. */
  private advance(superseded?: Message): void {
    if (this.running || this.holds > 0) return;
    const merged = this.waiting.splice(0, Math.max(0, this.waiting.findLastIndex(isImmediate)));
    const next = this.waiting.shift();
    if (!next) return;
    const message = merge(superseded ? [superseded, ...merged] : merged, next);
    this.running = { message, controller: new AbortController(), superseded: false };
    this.working = this.answer(this.running, merged);
  }

  private async answer(running: Running, merged: readonly Message[]): Promise<void> {
    const { message, controller } = running;
    const { ids } = message;
    // `working` is set by now, so a subscriber that closes the session waits for this turn.
    await undefined;
    for (const other of merged) this.settle(other, { outcome: 'merged', mergedInto: ids.messageId });
    const mergedFrom = merged.length > 0 ? merged.map((other) => other.ids.messageId) : undefined;
    const { report, context } = await this.runTurn(message, mergedFrom, controller.signal);

    const wasCutShort = running.superseded && report.outcome === 'cancelled';
    const supersededBy = wasCutShort ? this.waiting.findLast(isImmediate)?.ids.messageId : undefined;
    const closing: Closing = supersededBy === undefined ? report : { outcome: 'superseded', supersededBy };
    const { outcome, error } = closing;
    this.served.announce('agent.turn.completed', { outcome, message: closing.message, error }, ids);
    this.settle(message, closing);
    if (context) this.served.announce('agent.contextWindow.updated', context, ids);
    this.running = undefined;
    if (this.waiting.length > 0) this.advance(supersededBy === undefined ? undefined : message);
    else if (!this.closed) this.served.announce('agent.idle', {});
  }

  private settle({ ids }: Message, { supersededBy, mergedInto, ...report }: Closing): void {
    const { outcome, error } = report;
    this.served.announce('agent.user_message.completed', { outcome, error, supersededBy, mergedInto }, ids);
    this.served.announce('agent.complete', report, ids);
  }

  private positionOf(messageId: string | undefined): number {
    return this.waiting.findIndex(({ ids }) => ids.messageId === messageId);
  }
}
