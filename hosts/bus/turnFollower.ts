import { AsyncSubject, lastValueFrom, type Subscription, takeUntil, timer } from 'rxjs';
import type { BusMessage } from '../../lib/bus/transport.js';
import { aborted, type Ending, failed } from '../../lib/events/ending.js';
import { compact, isJsonObject, type JsonObject } from '../../lib/json.js';
import type { DecodedRun } from '../bridges/live/decodedRun.js';

/** How long the rest of an ending may take to come, in milliseconds. */
export const closingGrace = 1_000;

const closingSubjects = new Set(['agent.turn.completed', 'agent.user_message.completed', 'agent.complete']);
const earlyEventsKept = 10_000;

/** Picks the turn that answers one message out of all that an agent emits, and gives it to a run. */
export class TurnFollower {
  /** Emits once the turn is over, with the ending for a run that its events left without one. */
  readonly ended = new AsyncSubject<Ending | undefined>();
  messageId: string = crypto.randomUUID();
  private readonly run: DecodedRun;
  private running = false;
  /** What has come before the answer to `sendMessage`, in case the agent gave the message another id. */
  private early: BusMessage[] | undefined = [];
  /** It comes before the turn, and names the model. */
  private started: BusMessage | undefined;
  private readonly acceptance = new AsyncSubject<void>();
  private report: JsonObject | undefined;
  private deadline: Subscription | undefined;

  constructor(run: DecodedRun) {
    this.run = run;
  }

  /** Many payloads have no `messageId`; those belong to whichever turn is running. */
  owns(messageId: unknown): boolean {
    return messageId === undefined ? this.running : messageId === this.messageId;
  }

  /** Waits until the agent has said which id the message has, but not for one that is waiting for us. */
  async named(): Promise<void> {
    await lastValueFrom(this.acceptance.pipe(takeUntil(timer(closingGrace))), { defaultValue: undefined });
  }

  accepted(messageId: string): void {
    const { early = [] } = this;
    this.early = undefined;
    this.acceptance.complete();
    if (messageId === this.messageId) return;
    this.messageId = messageId;
    for (const event of early) this.hear(event);
  }

  hear(event: BusMessage): void {
    const { subject, payload } = event;
    if (!isJsonObject(payload)) return;
    if (this.early && !this.running && this.early.length < earlyEventsKept) this.early.push(event);
    if (subject === 'agent.session.closed') this.end(payload.reason === 'aborted' ? aborted : sessionClosed);
    else if (subject === 'agent.started' && !this.running) this.started = event;
    else if (!this.owns(payload.messageId) || subject === 'agent.user_message.sent') return;
    else if (subject === 'agent.idle') this.end();
    else if (closingSubjects.has(subject)) this.close(subject, payload);
    else this.pass(event);
  }

  /** Ends the turn with what has been reported of it so far, or else as `ending`. */
  end(ending?: Ending): void {
    const { report } = this;
    this.report = undefined;
    this.deadline?.unsubscribe();
    if (report) this.run.push({ subject: 'agent.complete', payload: report });
    // A message that was merged or replaced in the queue never had a turn.
    const neverRan = report?.outcome === 'merged' || report?.outcome === 'superseded';
    this.ended.next(report ? (neverRan ? aborted : undefined) : ending);
    this.ended.complete();
  }

  private pass(event: BusMessage): void {
    this.running = true;
    this.run.push(event);
    if (this.started) this.run.push(this.started);
    this.started = undefined;
  }

  /** An ending is reported three times. Only the last has the `errorCategory`, and it can go missing. */
  private close(subject: string, payload: JsonObject): void {
    this.report = { ...this.report, ...compact(payload) };
    if (subject === 'agent.complete') this.end();
    else this.deadline ??= timer(closingGrace).subscribe(() => this.end());
  }
}

const sessionClosed = failed("The agent's session was closed before it had answered.");
