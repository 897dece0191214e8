import type { Agent, Approval, ApprovalRequest } from '../../../lib/agent.js';
import { failedWith } from '../../../lib/events/ending.js';
import type { Outcome, RunEvent } from '../../../lib/events/schema.js';
import { EventQueue } from '../../../lib/layers/eventQueue.js';
import { defaultLimits } from '../../../lib/limits.js';
import { deferred } from '../../bridges/live/outlet.js';
import { after, every, type Timer } from '../timers.js';
import { forBrowsers } from './forBrowsers.js';
import type { LogWriter, RunAddress } from './runLog.js';
import { type Asked, Segmenter } from './segmenter.js';
import type { Prompt, Settings } from './settings.js';

interface Held extends Asked {
  settle(approval: Approval): void;
}

/** How long a call's arguments may be silent before the run is parked in the middle of them. */
const argumentsMs = 1000;

/** One run of an agent, apart from any connection. It writes to the log, and is parked while it waits for approval. */
export class HostedRun {
  readonly address: RunAddress;
  /** The ids of the approvals that have had their answer. */
  readonly answered = new Set<string>();
  outcome: Outcome | undefined;
  prompt: Prompt | undefined;
  private readonly ending = deferred();
  private readonly settings: Settings;
  private readonly controller = new AbortController();
  private readonly writer: LogWriter;
  private readonly segmenter: Segmenter;
  private readonly held = new Map<string, Held>();
  /** While it is parked: what the agent has said since, for the next segment. */
  private backlog: EventQueue<RunEvent> | undefined;
  /** The requests made while it is parked. Its client has a response to finish with first. */
  private readonly late: (() => void)[] = [];
  private failure: unknown;
  private viewers = 0;
  private readonly heartbeat: Timer;
  /** Parks the run, gives up on its approvals or gives up on its viewers, as its state requires. */
  private timer: Timer | undefined;

  constructor(address: RunAddress, settings: Settings, claimCall: (wanted: string) => string) {
    this.address = address;
    this.settings = settings;
    this.writer = settings.log.write(address, { onWatched: () => this.wait(), onFailure: (error) => this.fail(error) });
    this.segmenter = new Segmenter(address.run, claimCall, (entry) => this.writer.append(entry));
    this.heartbeat = every(settings.stallMs / 3, () => this.writer.append({ segment: this.segment }));
    this.wait();
  }

  get done(): Promise<void> {
    return this.ending.done;
  }

  get ended(): boolean {
    return this.outcome !== undefined;
  }

  get segment(): number {
    return this.segmenter.segment;
  }

  get isParked(): boolean {
    return this.backlog !== undefined;
  }

  /** Whether it has been told to stop, so that a new prompt has only to wait. */
  get isStopping(): boolean {
    return this.controller.signal.aborted;
  }

  start(agent: Agent, prompt: Prompt): void {
    const { signal } = this.controller;
    let prompted = false;
    const next = (event: RunEvent) => {
      // The prompt is logged under its client's id for it, by which a reconnect is told from a new message.
      const isPrompt = !prompted && event.type === 'input' && event.role === 'user';
      prompted ||= isPrompt;
      if (!isPrompt) this.take(event);
    };
    this.prompt = prompt;
    this.segmenter.push({ type: 'input', role: 'user', ...prompt });
    agent.run(prompt.content, { signal, approve: this.approve, ready: () => this.writer.ready() }).subscribe({
      next,
      error: (error: unknown) => this.take({ type: 'run.end', run: '', ...failedWith(error) }, true),
    });
  }

  /** Counts a viewer in this process, until the function returned is called. */
  watch(): () => void {
    this.viewers++;
    this.wait();
    return () => {
      this.viewers--;
      this.wait();
    };
  }

  /** Gives the answers that are for requests which it holds, and returns whether there were any. */
  answer(answers: ReadonlyMap<string, Approval>): boolean {
    const wanted = [...answers].filter(([id]) => this.held.has(id));
    // A run that ended while it was parked has its last segment to show.
    if (!(this.isParked || this.ended) || wanted.length === 0) return false;
    this.resume();
    for (const [id, approval] of wanted) this.settle(id, approval);
    this.wait();
    return true;
  }

  /** Denies what is waiting, and stops the run. */
  async cancel(reason: string): Promise<void> {
    if (this.ended) return;
    this.resume();
    for (const id of this.held.keys()) this.settle(id, { verdict: 'deny', reason, abort: true });
    this.controller.abort();
    await this.done;
  }

  private readonly approve = (request: ApprovalRequest): Promise<Approval> =>
    new Promise((settle) => this.ask(request, settle));

  private ask(request: ApprovalRequest, settle: Held['settle']): void {
    if (this.isStopping || this.ended || request.signal.aborted) return settle({ verdict: 'deny' });
    if (this.isParked) return void this.late.push(() => this.ask(request, settle));
    const asked = this.segmenter.ask(request);
    this.held.set(asked.id, { ...asked, settle });
    // Once its client has been asked, the answer is what gets it the rest of the run.
    request.signal.addEventListener('abort', () => this.isParked || this.ended || this.held.delete(asked.id));
    this.wait();
  }

  private settle(id: string, approval: Approval): void {
    const held = this.held.get(id);
    if (!held) return;
    this.held.delete(id);
    this.answered.add(id);
    if (!this.ended) this.segmenter.answer(held, approval);
    held.settle(approval);
  }

  private take(given: RunEvent, isLast = false): void {
    if (this.ended) return;
    if (given.type === 'run.end' && (isLast || this.segmenter.isOwn(given))) return this.end(given);
    const event = forBrowsers(given, this.settings.exposeErrors);
    try {
      if (event && this.backlog) this.backlog.push(event);
      else if (event) this.segmenter.push(event);
      if (this.held.size > 0 && /^tool\.(input|call)/.test(given.type)) this.wait();
    } catch (error) {
      this.fail(error);
    }
  }

  private end(given: RunEvent & { type: 'run.end' }): void {
    const end = this.failure === undefined ? given : { ...given, ...failedWith(this.failure) };
    this.resume();
    this.outcome = end.outcome;
    clearInterval(this.heartbeat);
    clearTimeout(this.timer);
    this.segmenter.end(forBrowsers(end, this.settings.exposeErrors) ?? end);
    this.ending.resolve();
    if (end.outcome === 'error') this.settings.onError(this.failure ?? new Error(end.error?.message, { cause: end }));
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    // The log may be in the middle of taking an event.
    queueMicrotask(() => this.controller.abort());
  }

  private resume(): void {
    const { backlog } = this;
    if (!backlog) return;
    this.backlog = undefined;
    this.segmenter.resume();
    for (let next = backlog.shift(); next; next = backlog.shift()) this.segmenter.push(next.value);
    for (const ask of this.late.splice(0)) ask();
  }

  /** Sets the one timer that the run's state calls for. */
  private wait(): void {
    if (this.isParked || this.ended) return;
    clearTimeout(this.timer);
    // Requests that are made together are all in by the next turn of the event loop.
    if (this.held.size > 0) this.timer = setTimeout(() => this.park(), this.segmenter.isMidCall ? argumentsMs : 0);
    else if (this.viewers === 0) this.timer = after(this.settings.graceMs, () => this.cancel('Nobody was watching.'));
  }

  private park(): void {
    if (this.held.size === 0) return this.wait();
    this.segmenter.pause();
    this.backlog = new EventQueue(defaultLimits);
    this.timer = after(this.settings.approvalMs, () => this.cancel('Nobody answered in time.'));
  }
}
