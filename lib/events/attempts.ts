import { defaultLimits } from '../limits.js';
import type { RunEvent, RunEventOf } from './schema.js';

/**
 * Joins the attempts at one run into that run. Each attempt is a well-formed stream of its own; in the output, its
 * blocks have ids of their own, its last step is marked `abandoned` if it is tried again, and the prompt is said once.
 */
export class Attempts {
  /** The attempt in progress, from 1. */
  number = 1;
  /** Whether starting again would repeat nothing but words that can still be marked as abandoned. */
  repeatable = true;
  /** The id of the run in the output, and its id in this attempt. */
  private run: string | undefined;
  private alias: string | undefined;
  private readonly taken = new Set<string>();
  /** The output's id for each id of this attempt and, once it has ended, for each call that it left pending. */
  private renamed = new Map<string, string>();
  private ended = false;
  private readonly inputs = { said: 0, seen: 0 };
  /** Only the event after it shows whether a step was the last of a failed attempt. */
  private stepEnd: RunEventOf<'step.end'> | undefined;
  /** The events after that one which show neither. */
  private readonly trailing: RunEvent[] = [];
  private stepHasWords = false;

  /** Whether this event ends the attempt. */
  isEnd(event: RunEvent): event is RunEventOf<'run.end'> {
    return event.type === 'run.end' && event.run === this.alias;
  }

  push(given: RunEvent, emit: (event: RunEvent) => void): void {
    if (this.stepEnd) {
      if (trails(given) && this.trailing.length < defaultLimits.open)
        return void this.trailing.push(this.rename(given));
      if (this.stepHasWords) this.repeatable = false;
      for (const held of [this.stepEnd, ...this.trailing.splice(0)]) emit(held);
      this.stepEnd = undefined;
    }
    if (given.type === 'run.start' && this.alias === undefined) {
      this.alias = given.run;
      if (this.run !== undefined) return;
      this.run = given.run;
    } else if (given.type === 'input') {
      if (++this.inputs.seen <= this.inputs.said) return;
      this.inputs.said++;
    } else if (commits(given)) this.repeatable = false;

    if (given.type === 'step.start') this.stepHasWords = false;
    else if (given.type === 'text.delta' || given.type === 'reasoning.delta') this.stepHasWords = true;
    const event = this.rename(given);
    if (event.type === 'step.end' && this.repeatable && !event.abandoned) this.stepEnd = event;
    else emit(event);
  }

  /** Gives the attempt up. Returns the events that say so. */
  abandon(): RunEvent[] {
    const { stepEnd, run } = this;
    const events: RunEvent[] = stepEnd ? [{ ...stepEnd, abandoned: true }, ...this.trailing.splice(0)] : [];
    if (run !== undefined)
      events.push({ type: 'notice', run, level: 'warn', text: `Attempt ${this.number} failed. Trying again.` });
    this.number++;
    this.renamed.clear();
    this.stepEnd = undefined;
    this.alias = undefined;
    this.inputs.seen = 0;
    return events;
  }

  private idOf(id: string): string {
    let own = this.renamed.get(id);
    if (own !== undefined) return own;
    own = id;
    while (this.taken.has(own)) own += `~${this.number}`;
    this.taken.add(own);
    this.renamed.set(id, own);
    return own;
  }

  private rename(event: RunEvent): RunEvent {
    const { run, alias } = this;
    if (this.number === 1) {
      if (this.repeatable && 'id' in event && event.type.endsWith('.start')) this.taken.add(event.id ?? '');
      return event;
    }
    if (run === undefined || event.run === undefined) return event;
    if (this.ended) return this.renameLater(event, run);
    if (event.type === 'run.start') {
      const { parent } = event;
      if (!parent || parent.run !== alias) return event;
      return { ...event, parent: parent.call === undefined ? { run } : { run, call: this.idOf(parent.call) } };
    }
    if (event.run !== alias) return event;
    if (event.type === 'run.end') {
      this.renamed = new Map(event.pending?.calls.map((id) => [id, this.idOf(id)]));
      this.ended = true;
    }
    if ('call' in event) return { ...event, run, call: this.idOf(event.call) };
    return 'id' in event && event.id !== undefined ? { ...event, run, id: this.idOf(event.id) } : { ...event, run };
  }

  /** A later run can go on from this one, and answer its calls. */
  private renameLater(event: RunEvent, run: string): RunEvent {
    switch (event.type) {
      case 'run.start':
        if (event.continues === this.alias) return { ...event, continues: run };
        return event.resumes === this.alias ? { ...event, resumes: run } : event;
      case 'tool.input.start':
      case 'tool.call':
        this.renamed.delete(event.id);
        return event;
      case 'approval.request':
      case 'approval.decision':
        return { ...event, call: this.renamed.get(event.call) ?? event.call };
      case 'tool.start':
      case 'tool.progress':
      case 'tool.result':
        return { ...event, id: this.renamed.get(event.id) ?? event.id };
      default:
        return event;
    }
  }
}

/** Whether a source may put this between the end of its last step and the end of its run. */
function trails({ type }: RunEvent): boolean {
  return type === 'echo' || type === 'native' || type === 'usage' || type === 'notice';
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
