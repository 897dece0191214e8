import type { RunEvent, RunEventOf } from './schema.js';

/**
 * Joins the attempts at one run into that run. Each attempt is a well-formed stream of its own; in the output, its
 * blocks have ids of their own, its last step is marked `abandoned` if it is tried again, and the prompt is said once.
 */
export class Attempts {
  /** The attempt in progress, from 1. */
  number = 1;
  /** Whether starting again would repeat nothing but the model's words. */
  repeatable = true;
  /** The id of the run in the output, and its id in this attempt. */
  private run: string | undefined;
  private alias: string | undefined;
  private readonly taken = new Set<string>();
  private readonly renamed = new Map<string, string>();
  private readonly inputs = { said: 0, seen: 0 };
  /** Only the event after it shows whether a step was the last of a failed attempt. */
  private stepEnd: RunEventOf<'step.end'> | undefined;

  /** Whether this event ends the attempt. */
  isEnd(event: RunEvent): event is RunEventOf<'run.end'> {
    return event.type === 'run.end' && event.run === this.alias;
  }

  push(given: RunEvent, emit: (event: RunEvent) => void): void {
    if (this.stepEnd) emit(this.stepEnd);
    this.stepEnd = undefined;
    if (given.type === 'run.start' && this.alias === undefined) {
      this.alias = given.run;
      if (this.run !== undefined) return;
      this.run = given.run;
    } else if (given.type === 'input') {
      if (++this.inputs.seen <= this.inputs.said) return;
      this.inputs.said++;
    } else if (commits(given)) this.repeatable = false;

    if (this.repeatable && 'id' in given && given.type.endsWith('.start')) this.claim(given.id);
    const event = this.number === 1 ? given : this.rename(given);
    if (event.type === 'step.end' && this.repeatable) this.stepEnd = event;
    else emit(event);
  }

  /** Gives the attempt up. Returns the events that say so. */
  abandon(): RunEvent[] {
    const { stepEnd, run } = this;
    const events: RunEvent[] = stepEnd ? [{ ...stepEnd, abandoned: true }] : [];
    if (run !== undefined)
      events.push({ type: 'notice', run, level: 'warn', text: `Attempt ${this.number} failed. Trying again.` });
    this.number++;
    for (const id of this.taken) this.renamed.set(id, `${id}~${this.number}`);
    this.stepEnd = undefined;
    this.alias = undefined;
    this.inputs.seen = 0;
    return events;
  }

  private claim(id: string | undefined): void {
    if (id !== undefined) this.taken.add(id);
  }

  private rename(event: RunEvent): RunEvent {
    const { run, alias } = this;
    if (run === undefined) return event;
    const idOf = (id: string) => this.renamed.get(id) ?? id;
    if (event.type === 'run.start') {
      const { parent, continues } = event;
      if (continues !== undefined && continues === alias) return { ...event, continues: run };
      if (!parent || parent.run !== alias) return event;
      return { ...event, parent: parent.call === undefined ? { run } : { run, call: idOf(parent.call) } };
    }
    if (event.run === undefined || event.run !== alias) return event;
    if ('call' in event) return { ...event, run, call: idOf(event.call) };
    return 'id' in event && event.id !== undefined ? { ...event, run, id: idOf(event.id) } : { ...event, run };
  }
}

/** Several dialects have no `tool.start`: there, a tool may be running from the moment that its call is whole. */
function commits(event: RunEvent): boolean {
  switch (event.type) {
    case 'tool.input.start':
      return event.server === true;
    case 'tool.call':
    case 'tool.start':
    case 'tool.result':
    case 'approval.request':
    case 'approval.decision':
    case 'run.start':
    case 'run.end':
      return true;
    default:
      return false;
  }
}
