import type { Approval } from '../../../lib/agent.js';

import { HttpError } from '../httpError.js';
import { every } from '../timers.js';
import type { HostedRun } from './hostedRun.js';
import type { LogEntry, RunAddress } from './runLog.js';
import {
  type Past,
  type Prompt,
  resolveSettings,
  type Settings,
  type ThreadName,
  type ThreadsOptions,
} from './settings.js';
import { Thread } from './thread.js';

/** A run that can be viewed, and the segment that it has reached. */
export interface FoundRun extends RunAddress {
  readonly segment: number;
}

const keyOf = ({ owner, threadId }: ThreadName) => JSON.stringify([owner, threadId]);
const foundAs = ({ address, segment }: HostedRun): FoundRun => ({ ...address, segment });

/** The conversations of one process. Make it with {@link createThreads}; its other members are the handlers'. */
export class Threads {
  readonly settings: Settings;
  /** The one that was prompted longest ago comes first. */
  private readonly threads = new Map<string, Thread>();
  private readonly viewers = new Map<string, number>();
  private closed = false;

  constructor(options: ThreadsOptions) {
    this.settings = resolveSettings(options);
  }

  /** Ends every run as aborted, lets the agents go, and refuses further prompts. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.threads.keys()].map((key) => this.release(key)));
  }

  async prompt(name: ThreadName, prompt: Prompt, past: Past): Promise<FoundRun> {
    const key = keyOf(name);
    await this.checkHolder(key);
    if (this.closed) throw new HttpError(503, 'The server is closing.');
    const thread = this.threads.get(key) ?? this.create(key, name);
    this.threads.delete(key);
    this.threads.set(key, thread);
    return foundAs(await thread.prompt(prompt, past));
  }

  /** Resumes a parked run. Gives nothing if these answers were all given before, as by a client that reconnects. */
  async answer(name: ThreadName, answers: ReadonlyMap<string, Approval>): Promise<FoundRun | undefined> {
    const run = await this.runOf(name);
    if (run?.answer(answers)) return foundAs(run);
    if ([...answers.keys()].every((id) => run?.answered.has(id))) return undefined;
    throw new HttpError(409, 'No such approval is waiting. It may have been answered, or have expired.');
  }

  async cancel(name: ThreadName): Promise<void> {
    await (await this.runOf(name))?.cancel('The run was cancelled.');
  }

  /** A run of this thread, by default its latest, in whichever process. */
  async find(name: ThreadName, run?: string): Promise<FoundRun | undefined> {
    const thread = keyOf(name);
    const own = this.threads.get(thread)?.run;
    if (own && !own.ended && (run ?? own.address.run) === own.address.run) return foundAs(own);
    const logged = await this.settings.log.find(thread, run);
    return logged && { thread, run: logged.run, segment: logged.segment };
  }

  /** The prompt of the thread's latest run, while the thread or its log is kept. */
  async latestPrompt(name: ThreadName): Promise<Partial<Prompt> | undefined> {
    const run = await this.find(name);
    const own = this.threads.get(keyOf(name))?.run;
    if (!run || run.run === own?.address.run) return own?.prompt;
    for await (const batch of this.settings.log.read(run, AbortSignal.timeout(this.settings.stallMs))) {
      for (const { event } of batch) if (event?.type === 'input') return event;
    }
    return undefined;
  }

  /** A run's entries, for a viewer that stays until `signal` aborts. While it does, the run is not given up. */
  view(address: RunAddress, signal: AbortSignal): AsyncIterable<readonly LogEntry[]> {
    const { log, graceMs, maxViewers } = this.settings;
    const { thread } = address;
    const count = this.viewers.get(thread) ?? 0;
    if (count >= maxViewers) throw new HttpError(429, `This thread already has ${maxViewers} open responses.`);
    const own = this.threads.get(thread)?.run;
    const leave = own?.address.run === address.run ? own.watch() : undefined;
    const pings = leave ? undefined : every(graceMs / 3, () => log.watch(address));
    if (pings) log.watch(address);
    this.viewers.set(thread, count + 1);
    signal.addEventListener('abort', () => {
      const left = (this.viewers.get(thread) ?? 1) - 1;
      if (left > 0) this.viewers.set(thread, left);
      else this.viewers.delete(thread);
      clearInterval(pings);
      leave?.();
    });
    return log.read(address, signal);
  }

  private async runOf(name: ThreadName): Promise<HostedRun | undefined> {
    const key = keyOf(name);
    await this.checkHolder(key);
    return this.threads.get(key)?.run;
  }

  /** Refuses a request for a run that another process holds, and lets go of an agent that has missed one. */
  private async checkHolder(key: string): Promise<void> {
    if (this.threads.get(key)?.isIdle === false) return;
    const logged = await this.settings.log.find(key);
    const thread = this.threads.get(key);
    if (!logged || thread?.isIdle === false || thread?.hasRun(logged.run)) return;
    if (!logged.final && Date.now() - logged.at < this.settings.stallMs) {
      throw new HttpError(421, "Another server process holds this thread's run. Route requests by thread id.");
    }
    void this.release(key);
  }

  private create(key: string, name: ThreadName): Thread {
    for (const [oldest, thread] of this.threads) {
      if (this.threads.size < this.settings.maxThreads) break;
      if (thread.isIdle) void this.release(oldest);
    }
    if (this.threads.size >= this.settings.maxThreads)
      throw new HttpError(503, 'The server has too many runs in progress.');
    return new Thread(key, name, this.settings, () => void this.release(key));
  }

  private release(key: string): Promise<void> | undefined {
    const thread = this.threads.get(key);
    this.threads.delete(key);
    return thread?.release();
  }
}

/**
 * Keeps an `Agent` for each conversation, and a log of its runs, apart from any connection.
 *
 * @example
 * const threads = createThreads({ agent: ({ history }) => createReactSession({ model, tools, history }) });
 * export const POST = agUiHandler(threads, { identify });
 */
export function createThreads(options: ThreadsOptions): Threads {
  return new Threads(options);
}
