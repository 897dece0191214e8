import { defer, switchMap } from 'rxjs';
import type { Agent } from '../../../lib/agent.js';
import type { Transcript } from '../../../lib/events/transcript.js';
import { TakenIds } from '../../../lib/formats/callIds.js';
import { hostedAgent } from '../../bridges/live/hostedAgent.js';
import { HttpError } from '../httpError.js';
import { after, type Timer } from '../timers.js';
import { HostedRun } from './hostedRun.js';
import type { Past, Prompt, Settings, ThreadName } from './settings.js';

/** One conversation in this process: its agent, and its latest run. */
export class Thread {
  run: HostedRun | undefined;
  private readonly key: string;
  private readonly name: ThreadName;
  private readonly settings: Settings;
  private readonly callIds = new TakenIds();
  private readonly hosted: Agent;
  private readonly onExpiry: () => void;
  private made: Promise<Agent> | undefined;
  private history: Transcript = [];
  /** Whether the host read the history in making the agent. Only then does a new one know what this one does. */
  private takesHistory = false;
  private previous: string | undefined;
  private starting = false;
  private expiry: Timer | undefined;

  constructor(key: string, name: ThreadName, settings: Settings, onExpiry: () => void) {
    this.key = key;
    this.name = name;
    this.settings = settings;
    this.onExpiry = onExpiry;
    this.hosted = hostedAgent({
      run: (prompt, options) => defer(() => this.agent()).pipe(switchMap((agent) => agent.run(prompt, options))),
    });
  }

  get isIdle(): boolean {
    return !this.starting && this.run?.ended !== false;
  }

  /** Whether a run is one of the last two here. A shared log may not have the very latest yet. */
  hasRun(id: string): boolean {
    return id === this.run?.address.run || id === this.previous;
  }

  /** Starts a run. One that waits for approval is denied and ended first. */
  async prompt(prompt: Prompt, { history, isRewound }: Past): Promise<HostedRun> {
    const { run: earlier } = this;
    if (this.starting || (earlier && !earlier.ended && !earlier.isParked && !earlier.isStopping)) {
      throw new HttpError(409, 'This thread has a run in progress. Wait for it to end, or cancel it.');
    }
    if (isRewound && !this.takesHistory && earlier?.outcome === 'completed') {
      throw new HttpError(409, "This thread's agent cannot go back to an earlier message. Start a new thread.");
    }
    const remakes = isRewound && this.takesHistory;
    if (!this.made || remakes) this.seed(history());
    this.starting = true;
    await earlier?.cancel('The user sent another message.');
    if (remakes) void this.letGo();
    this.starting = false;
    clearTimeout(this.expiry);
    const run = new HostedRun({ thread: this.key, run: crypto.randomUUID() }, this.settings, (id) =>
      this.callIds.claim(id),
    );
    this.previous = earlier?.address.run;
    this.run = run;
    run.start(this.hosted, prompt);
    void run.done.then(() => {
      if (this.isIdle) this.expiry = after(this.settings.idleMs, this.onExpiry);
    });
    return run;
  }

  async release(): Promise<void> {
    await this.run?.cancel('The server is closing.');
    clearTimeout(this.expiry);
    await this.letGo();
  }

  private async letGo(): Promise<void> {
    const { made } = this;
    this.made = undefined;
    const agent = await made?.catch(() => undefined);
    if (agent) this.settings.onRelease({ ...this.name, agent });
  }

  private seed(history: Transcript): void {
    this.history = history;
    for (const message of history) {
      for (const part of 'parts' in message ? message.parts : []) if (part.type === 'tool') this.callIds.claim(part.id);
    }
  }

  /** A failure to make the agent fails the run, and the next prompt tries again. */
  private async agent(): Promise<Agent> {
    const { history } = this;
    const read = () => {
      this.takesHistory = true;
      return history;
    };
    try {
      this.made ??= Promise.resolve(
        this.settings.agent({
          ...this.name,
          get history() {
            return read();
          },
        }),
      );
      this.history = [];
      return await this.made;
    } catch (error) {
      this.made = undefined;
      throw error;
    }
  }
}
