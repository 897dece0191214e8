import { CallIds } from '../../formats/callIds.js';
import { formOf, isJsonObject, type JsonObject, type Output, Recent, type RunEventOf } from '../../kit.js';
import { addressOf, rememberedIds } from './conventions.js';
import { StateWriter } from './encodeState.js';
import type { AgUiEvent } from './schema.js';

export interface AgUiOptions {
  /** The thread of every run. The default is the source's session, or else `'unknown'`. */
  readonly threadId?: string;
  /**
   * The id of the first run, to which later ones add `-2`, `-3`…, or a function from a run's position to its id.
   * Message ids begin with it, so give each response to one client its own. The default is the source's id.
   */
  readonly runId?: string | ((index: number) => string);
  /**
   * Whether the text of a prompt or system message is written as a message, which a client shows. The default is
   * a `CUSTOM` event, since a client that sent the prompt has it already.
   */
  readonly showInputs?: boolean;
}

/** What lasts from one run to the next, as it does in a client: ids that are taken, and the state. */
export class Thread {
  readonly out: Output<AgUiEvent>;
  readonly options: AgUiOptions;
  readonly state = new StateWriter();
  readonly callIds = new CallIds();
  /** The `metadata` and `rawEvent` that a decoder sent ahead of their events. */
  private readonly ahead = new Recent<string, JsonObject>(rememberedIds);
  private runs = 0;
  private ids = 0;

  constructor(out: Output<AgUiEvent>, options: AgUiOptions) {
    this.out = out;
    this.options = options;
  }

  /** The id that the options give the next run, if they give one. */
  nextRunId(): string | undefined {
    const { runId } = this.options;
    const index = this.runs++;
    if (typeof runId === 'function') return runId(index);
    return runId === undefined || index === 0 ? runId : `${runId}-${index + 1}`;
  }

  mint(runId: string): string {
    return `${runId}:${++this.ids}`;
  }

  /** Takes what was sent ahead of an event. Returns whether it was that. */
  expect(event: RunEventOf<'echo' | 'native'>): boolean {
    const { beside } = formOf(event);
    if (typeof beside !== 'string') return false;
    const held = this.ahead.get(beside);
    const given = event.type === 'native' ? event.event : event.extra?.fields;
    const metadata = { ...asFields(held?.metadata), ...asFields(given?.metadata) };
    this.ahead.set(beside, { ...held, ...given, metadata });
    return true;
  }

  emit(event: AgUiEvent): void {
    this.out.emit(this.ahead.size > 0 ? this.restore(event) : event);
    if (event.type === 'RUN_FINISHED' || event.type === 'RUN_ERROR') this.ahead.clear();
  }

  private restore(event: AgUiEvent): AgUiEvent {
    const address = addressOf(event);
    const held = this.ahead.get(address);
    if (!held) return event;
    this.ahead.delete(address);
    const { rawEvent, delta } = held;
    const metadata = { ...asFields(held.metadata), ...event.metadata };
    // The raw copy of a delta that an operator has changed would bring the old text back.
    const current = rawEvent !== undefined && (delta === undefined || ('delta' in event && event.delta === delta));
    return { ...event, ...(Object.keys(metadata).length > 0 && { metadata }), ...(current && { rawEvent }) };
  }
}

const asFields = (value: unknown) => (isJsonObject(value) ? value : undefined);
