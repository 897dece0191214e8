import { compact } from '../json.js';
import { LimitError, type Limits } from '../limits.js';
import type { RunSink } from './openRun.js';
import type { RunEvent, RunEventOf } from './schema.js';
import { TextBuffer } from './textBuffer.js';
import { addUsage } from './usage.js';

/** One event of the log. Where many were merged into it, `buffer` has their text. */
interface Entry<Event extends RunEvent = RunEvent> {
  event: Event;
  buffer?: TextBuffer;
}

/**
 * What a latecomer needs of a stream: well-formed events that give the same transcript, and that the live ones can
 * follow. A block's deltas are one event, and so are a tool's progress and a response's usage; of each state only the
 * latest is kept. So its size follows the content, however finely that was streamed.
 */
export class CatchUp {
  private readonly entries = new Set<Entry>();
  private readonly limits: Limits;
  private readonly deltas = new WeakSet<object>();
  private readonly states = new Map<string, Entry>();
  private last: Entry | undefined;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** Throws once the log holds more than `limits.held` events. Ask between events, so that a run can always be closed. */
  checkSize(): void {
    if (this.entries.size > this.limits.held) throw new LimitError('held', this.limits);
  }

  events(): RunEvent[] {
    return Array.from(this.entries, ({ event, buffer }) => (buffer ? { ...event, text: buffer.toString() } : event));
  }

  /** The receiver of one run's events from a lifecycle, or of those that fall between runs. */
  sink(): RunSink {
    const progress = new Map<string, Entry<RunEventOf<'tool.progress'>>>();
    let usage: Entry<RunEventOf<'usage'>> | undefined;
    return (event, subject) => {
      switch (event.type) {
        case 'text.delta':
        case 'reasoning.delta':
        case 'tool.input.delta':
          if (!subject || !('buffer' in subject)) return;
          if (this.deltas.has(subject)) return this.absorb();
          this.deltas.add(subject);
          this.add(event).buffer = subject.buffer;
          return;
        case 'tool.progress':
          progress.set(event.id, this.addProgress(progress.get(event.id), event));
          return;
        case 'usage':
          if (!usage || usage.event.model !== event.model) usage = this.add(event);
          else this.merge(usage, { ...event, usage: addUsage(usage.event.usage, event.usage) });
          return;
        case 'state':
          return this.replaceState(event);
        case 'tool.result':
          progress.delete(event.id);
          break;
        case 'input':
        case 'step.start':
        case 'response.end':
        case 'step.end':
          usage = undefined;
      }
      this.add(event);
    };
  }

  private add<Event extends RunEvent>(event: Event): Entry<Event> {
    const entry = { event };
    this.entries.add(entry);
    this.last = entry;
    return entry;
  }

  private merge<Event extends RunEvent>(entry: Entry<Event>, later: Event): void {
    entry.event = { ...entry.event, ...later };
    this.absorb();
  }

  /** An event has gone into an earlier one, and the echo that brought its unknown fields has nothing left to precede. */
  private absorb(): void {
    const { last } = this;
    if (last?.event.type === 'echo' && last.event.extra?.form?.unknownFieldsOf) this.entries.delete(last);
    this.last = undefined;
  }

  private addProgress(earlier: Entry<RunEventOf<'tool.progress'>> | undefined, event: RunEventOf<'tool.progress'>) {
    const entry = earlier ?? this.add(event);
    if (earlier) this.merge(earlier, compact({ ...event, replace: event.replace || earlier.event.replace }));
    if (event.text === undefined && !event.replace) return entry;
    if (!entry.buffer || event.replace) entry.buffer = new TextBuffer();
    entry.buffer.add(event.text ?? '');
    return entry;
  }

  private replaceState(event: RunEventOf<'state'>): void {
    const earlier = this.states.get(event.name);
    if (earlier) this.entries.delete(earlier);
    this.states.set(event.name, this.add(event));
  }
}
