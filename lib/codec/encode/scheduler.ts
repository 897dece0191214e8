import { quote, type Reporter } from '../../diagnostics.js';
import { type Ending, truncated } from '../../events/ending.js';
import { type DeltaType, isDelta, type RunEvent, type RunEventOf } from '../../events/schema.js';
import { compact } from '../../json.js';
import { LimitError, type Limits } from '../../limits.js';
import type { Capability } from './capabilities.js';

/** What becomes of a sub-agent in a dialect that cannot nest: left out, or written as a run of its own. */
export type SubagentPolicy = 'drop' | 'separate';

/** A top-level run, with its sub-agents. */
interface Family {
  readonly id: string;
  readonly start: RunEventOf<'run.start'>;
  readonly lane: string;
  /** Its events so far, while another run has its lane. */
  held: RunEvent[] | undefined;
  /** For a run that was only started by late events: how it had ended. */
  inherits?: Ending;
}

interface Options {
  readonly can: ReadonlySet<Capability>;
  readonly subagents: SubagentPolicy;
  readonly report: Reporter;
  readonly limits: Limits;
  readonly emit: (event: RunEvent) => void;
}

/**
 * Decides which runs the target sees, and when. Runs that it cannot interleave are written one after another,
 * and a queued message that it cannot show waits for the run that takes it.
 */
export class Scheduler {
  private readonly options: Options;
  private readonly families = new Map<string, Family | 'dropped'>();
  /** For each lane, the run being written and then those waiting. */
  private readonly lanes = new Map<string, Family[]>();
  private readonly queued = new Map<string, RunEventOf<'input'>>();
  private lastEnded: (Ending & { readonly start: RunEventOf<'run.start'> }) | undefined;
  private heldCount = 0;

  constructor(options: Options) {
    this.options = options;
  }

  push(event: RunEvent): void {
    const { type, run } = event;
    if (type === 'run.start') this.admit(event);
    else if (run === undefined) this.pushBetween(event);
    else {
      const family = this.families.get(run) ?? this.admitUnstarted(event, run);
      if (type === 'run.end') this.families.delete(run);
      if (family === 'dropped') return;
      if (type === 'run.end' && run === family.id) this.end(family, event);
      else this.route(family, event);
    }
  }

  /** Ends every open run, which lets the waiting ones through. */
  close(ending: Ending | undefined): void {
    for (const [id, family] of this.families) {
      if (family !== 'dropped' && family.id === id) this.leave(id, ending ?? family.inherits ?? truncated);
    }
    for (const id of this.queued.keys()) this.discardQueued(id);
  }

  private leave(run: string, { outcome, error }: Ending): void {
    if (outcome === 'truncated') this.options.report.repair('truncated', `Run ${quote(run)} was left unfinished.`);
    this.push(compact({ type: 'run.end', run, outcome, error }));
  }

  private admit(event: RunEventOf<'run.start'>): Family | 'dropped' {
    const { can, subagents, report, limits } = this.options;
    if (this.families.has(event.run)) this.leave(event.run, truncated);
    if (this.families.size >= limits.open) throw new LimitError('open', limits);
    const { parent: link, ...topLevel } = event;
    const parent = link && this.families.get(link.run);
    const nests = parent !== undefined && can.has('subagents');
    if (link && !nests) {
      const fate = subagents === 'drop' ? 'was left out' : 'was written as a run of its own';
      report.lose('subagents', `A sub-agent could not be nested, and ${fate}.`);
    }
    const start = nests || !link ? event : { ...topLevel, agent: event.agent ?? event.run };
    const family = nests ? parent : link && subagents === 'drop' ? 'dropped' : this.enqueue(start);
    this.families.set(event.run, family);
    if (family === 'dropped') return family;
    this.route(family, start);
    this.deliverQueued(family, start);
    return family;
  }

  /** The messages that a run takes were merged by their source, and become one prompt. */
  private deliverQueued(family: Family, { run, takes = [] }: RunEventOf<'run.start'>): void {
    const taken = takes.flatMap((id) => this.queued.get(id) ?? []);
    for (const id of takes) this.queued.delete(id);
    const last = taken.at(-1);
    if (last) this.route(family, { ...last, run, content: taken.flatMap(({ content }) => content) });
  }

  private enqueue(start: RunEventOf<'run.start'>): Family {
    const lane = this.options.can.has('concurrent-runs') ? (start.agent ?? '') : '';
    const families = this.lanes.get(lane) ?? [];
    const family: Family = { id: start.run, start, lane, held: families.length > 0 ? [] : undefined };
    if (family.held) this.options.report.repair('runs-serialised', 'A run began during another, and waits for it.');
    families.push(family);
    this.lanes.set(lane, families);
    return family;
  }

  private admitUnstarted(event: RunEvent, run: string): Family | 'dropped' {
    const late = this.lastEnded?.start.run === run ? this.lastEnded : undefined;
    if (late && event.type === 'run.end' && (event.outcome === 'completed' || late.outcome !== 'completed')) {
      this.options.report.repair('stray-event', 'A run that had ended was ended again; the first ending stands.');
      return 'dropped';
    }
    this.options.report.repair('missing-start', `Run ${quote(run)} was not open; it was started.`);
    const family = this.admit(
      compact({ type: 'run.start', run, agent: late?.start.agent, session: late?.start.session }),
    );
    if (family !== 'dropped') family.inherits = late;
    return family;
  }

  private route(family: Family, event: RunEvent): void {
    if (family.held) this.hold(family.held, event);
    else this.options.emit(event);
  }

  private end(family: Family, event: RunEventOf<'run.end'>): void {
    this.lastEnded = { outcome: event.outcome, error: event.error, start: family.start };
    this.route(family, event);
    if (!family.held) this.advance(family.lane);
  }

  private hold(held: RunEvent[], event: RunEvent): void {
    const last = held.at(-1);
    if (
      isDeltaEvent(event) &&
      isDeltaEvent(last) &&
      last.type === event.type &&
      last.run === event.run &&
      last.id === event.id
    ) {
      held[held.length - 1] = { ...last, text: last.text + event.text };
      return;
    }
    // An ending is always taken, or a full queue could never be closed.
    const { limits } = this.options;
    if (this.heldCount >= limits.held && event.type !== 'run.end') throw new LimitError('held', limits);
    this.heldCount++;
    held.push(event);
  }

  /** Gives a lane to the runs waiting for it, up to the first that is still going. */
  private advance(lane: string): void {
    const families = this.lanes.get(lane) ?? [];
    families.shift();
    for (let next = families[0]; next; next = families[0]) {
      const held = next.held ?? [];
      next.held = undefined;
      this.heldCount -= held.length;
      for (const event of held) this.options.emit(event);
      if (this.families.get(next.id) === next) return;
      families.shift();
    }
    this.lanes.delete(lane);
  }

  private pushBetween(event: RunEvent): void {
    const { can, limits, emit } = this.options;
    if (event.type !== 'input' || event.id === undefined || can.has('queued-inputs')) return emit(event);
    this.discardQueued(event.id);
    this.queued.set(event.id, event);
    // Messages that are cancelled in the queue are never taken, and must not pile up.
    const [oldest] = this.queued.keys();
    if (this.queued.size > limits.open && oldest !== undefined) this.discardQueued(oldest);
  }

  private discardQueued(id: string): void {
    if (this.queued.delete(id)) this.options.report.lose('queued-inputs', 'No run took a message that was queued.');
  }
}

function isDeltaEvent(event: RunEvent | undefined): event is RunEventOf<DeltaType> {
  return isDelta(event?.type);
}
