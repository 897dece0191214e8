import { AsyncSubject, lastValueFrom, type Observable, type Subscriber, takeUntil, tap, timer } from 'rxjs';
import type { RunOptions } from '../../../lib/agent.js';
import { aborted, type Ending, failedWith, truncated } from '../../../lib/events/ending.js';
import type { Content, RunEvent } from '../../../lib/events/schema.js';
import { whenAborted } from '../../../lib/layers/flow.js';
import type { Limits } from '../../../lib/limits.js';
import { BusyError } from './busyError.js';
import { Outlet } from './outlet.js';
import { RunFrame } from './runFrame.js';

export interface RunSetting {
  /** Unique among the runs of one agent. */
  readonly name: string;
  readonly prompt: Content[];
  readonly options: RunOptions;
  readonly subscriber: Subscriber<RunEvent>;
  readonly limits: Limits;
  readonly abortGraceMs: number;
}

/** Does the work of a run, and settles once the source is idle again. It may give the ending of a run left open. */
export type Drive<Run> = (run: Run) => Promise<Ending | undefined> | Promise<void>;

/** One run in progress, between the source that drives it and the subscriber that asked for it. */
export class LiveRun {
  readonly prompt: Content[];
  readonly options: RunOptions;
  /** Aborts when the source should stop: the run was cancelled, left by its subscriber, or cannot be read. */
  readonly signal: AbortSignal;
  /** Emits once nothing more is wanted from the source. */
  readonly over: Observable<void>;
  protected readonly frame: RunFrame;
  protected readonly outlet: Outlet;
  protected finished = false;
  private driven = false;
  private delivered = false;
  private readonly setting: RunSetting;
  private readonly controller = new AbortController();
  private readonly finishing = new AsyncSubject<void>();

  constructor(setting: RunSetting) {
    const { name, prompt, options, subscriber, limits } = setting;
    const { signal } = this.controller;
    const next = (event: RunEvent) => subscriber.next(event);
    this.setting = setting;
    this.prompt = prompt;
    this.options = options;
    this.signal = signal;
    this.over = this.finishing;
    this.outlet = new Outlet({ next, ready: options.ready, onFault: (error) => this.fail(error) }, limits);
    this.frame = new RunFrame({ prompt, fallbackId: `${name}-1`, signal, emit: (event) => this.outlet.add(event) });
  }

  /** Whether its subscriber still waits for its ending. */
  get isRunning(): boolean {
    return !this.delivered;
  }

  /** Whether another run has to be refused. One that comes after an abort only has to wait. */
  get isActive(): boolean {
    return this.isRunning && !this.signal.aborted;
  }

  /** Starts to follow the subscriber and its signal. */
  attach(): void {
    const { subscriber } = this.setting;
    subscriber.add(() => this.leave());
    subscriber.add(whenAborted(this.options.signal).subscribe(() => this.abort()));
  }

  /** Never rejects: a failure of the work is the run's ending. */
  async perform(drive: Drive<this>): Promise<void> {
    if (this.finished) return;
    this.driven = true;
    try {
      this.finish((await drive(this)) ?? undefined);
    } catch (error) {
      if (error instanceof BusyError && !this.frame.started) this.setting.subscriber.error(error);
      else this.finish(error instanceof Error && error.name === 'AbortError' ? aborted : failedWith(error));
    }
  }

  /** Reads a source that is an Observable, until it ends or the run is over. It rejects when the source errors. */
  async follow<Value>(source: Observable<Value>, take: (value: Value) => void): Promise<void> {
    await lastValueFrom(source.pipe(takeUntil(this.over), tap(take)), { defaultValue: undefined });
  }

  emit(event: RunEvent): void {
    if (this.finished) return;
    this.frame.accept(event);
    this.outlet.flush();
  }

  /** A source that can wait awaits this after each event. It never rejects, and never holds up an abort. */
  readonly ready = (): Promise<void> | undefined => this.outlet.ready();

  /** Asks the source to stop. The run ends as aborted when it has, or when the grace period is over. */
  abort(): void {
    if (this.signal.aborted) return;
    this.outlet.hurry();
    if (!this.finished) this.controller.abort(this.options.signal?.reason);
    this.outlet.flush();
    if (!this.driven) this.finish(aborted);
    if (this.finished) return;
    const { subscriber, abortGraceMs } = this.setting;
    subscriber.add(timer(abortGraceMs).subscribe(() => this.finish(undefined)));
  }

  /** For a stream that cannot be carried on: stops the source, ends the run as failed, and then errors. */
  fail(error: unknown): void {
    if (this.finished) return;
    this.finish(failedWith(error), { error });
    this.controller.abort(error);
  }

  /** Emits whatever closes the parts, steps and runs that are still open. */
  protected close(_ending: Ending | undefined): void {}

  private finish(known: Ending | undefined, fault?: { error: unknown }): void {
    if (this.finished) return;
    this.finished = true;
    const { frame, signal } = this;
    // A run that had ended before the abort came was not aborted.
    const verdict = signal.aborted && (!frame.stated || known) ? aborted : known;
    this.close(verdict);
    const { stated } = frame;
    const overruled = stated?.outcome === 'completed' || stated?.outcome === 'truncated';
    const last = frame.end((overruled ? verdict : undefined) ?? stated ?? verdict ?? truncated);
    this.release();
    this.outlet.end(() => {
      const { subscriber } = this.setting;
      this.delivered = true;
      subscriber.next(last);
      if (fault) subscriber.error(fault.error);
      else subscriber.complete();
    });
  }

  private leave(): void {
    const unfinished = !this.finished;
    this.finished = this.delivered = true;
    this.outlet.hurry();
    if (unfinished) this.controller.abort();
    this.outlet.flush();
    this.release();
  }

  private release(): void {
    this.finishing.next();
    this.finishing.complete();
  }
}
