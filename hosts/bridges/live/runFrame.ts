import { aborted, type Ending } from '../../../lib/events/ending.js';
import type { Content, RunEvent, RunEventOf } from '../../../lib/events/schema.js';
import { compact } from '../../../lib/json.js';

interface Setting {
  readonly prompt: Content[];
  /** The id of a run whose source never started one. */
  readonly fallbackId: string;
  readonly signal: AbortSignal;
  emit(event: RunEvent): void;
}

/**
 * Makes exactly one run of whatever a source says in answer to one prompt: it has a start, the prompt and an ending.
 * The ending is kept back, as a live source can still fail after its last event, or turn out to have more to say.
 */
export class RunFrame {
  private readonly setting: Setting;
  private id: string | undefined;
  /** The source's id for a further run, which is passed on as more of the first. */
  private sequel: string | undefined;
  private prompted = false;
  private held: RunEventOf<'run.end'> | undefined;

  constructor(setting: Setting) {
    this.setting = setting;
  }

  get started(): boolean {
    return this.id !== undefined;
  }

  /** How the source itself ended the run, if it has. */
  get stated(): Ending | undefined {
    return this.held;
  }

  accept(given: RunEvent): void {
    if (given.type === 'run.start' && !given.parent) {
      if (!this.started) return this.start(given);
      if (this.held) return this.carryOn(given.run);
    }
    const event = this.sequel === undefined ? given : this.rename(given);
    if (!this.prompted) this.open(event);
    if (event.type !== 'run.end' || event.run !== this.id) return this.setting.emit(event);
    // A source that is being cancelled may call that a success, or a failure.
    this.held = this.setting.signal.aborted ? withEnding(event, aborted) : event;
  }

  /** Emits the prompt, once the run has started, unless its source has. */
  statePrompt(): void {
    if (this.prompted || this.id === undefined) return;
    this.prompted = true;
    this.setting.emit({ type: 'input', run: this.id, role: 'user', content: this.setting.prompt });
  }

  /** Gives the run's last event, for the caller to emit. */
  end(ending: Ending): RunEventOf<'run.end'> {
    const run = this.id ?? this.setting.fallbackId;
    if (!this.started) this.start({ type: 'run.start', run });
    this.statePrompt();
    return this.held && ending === this.held ? this.held : withEnding({ ...this.held, type: 'run.end', run }, ending);
  }

  private start(event: RunEventOf<'run.start'>): void {
    this.id = event.run;
    this.prompted = event.takes !== undefined;
    this.setting.emit(event);
  }

  private carryOn(sequel: string): void {
    this.sequel = sequel;
    this.held = undefined;
  }

  private rename(event: RunEvent): RunEvent {
    const { id: run, sequel } = this;
    if (run === undefined) return event;
    if (event.run === sequel) return { ...event, run };
    if (event.type !== 'run.start' || event.parent?.run !== sequel) return event;
    return { ...event, parent: { ...event.parent, run } };
  }

  private open(event: RunEvent): void {
    if (event.run === undefined) return;
    if (!this.started) this.start({ type: 'run.start', run: event.run });
    if (event.type === 'input') this.prompted = event.role === 'user';
    else if (event.type !== 'echo' && event.type !== 'native') this.statePrompt();
  }
}

function withEnding(event: Omit<RunEventOf<'run.end'>, 'outcome'>, { outcome, error }: Ending): RunEventOf<'run.end'> {
  return compact({ ...event, outcome, error });
}
