import { type RunEvent, runEventSchema } from '../../../lib/events/schema.js';
import { parseExplained } from '../../../lib/explain.js';
import { typeOf } from '../diagram/labels.js';

type Phase = 'between steps' | 'in a response' | 'after a response';

interface RunSoFar {
  readonly parent: string | undefined;
  phase: Phase;
  readonly open: Set<string>;
  readonly ids: Set<string>;
  readonly calls: Set<string>;
  readonly started: Set<string>;
  readonly approvals: Set<string>;
}

/**
 * Each place where run events break the grammar in `docs/architecture.md`. The rules are written out again here, so
 * that the lifecycle is not its own judge. A stream that has not `ended` may leave runs open.
 */
export function grammarFaults(events: readonly unknown[], ended = true): string[] {
  const faults: string[] = [];
  let place = '';
  const grammar = new Grammar((holds, rule) => holds || faults.push(`${place}: ${rule}`));
  events.forEach((event, index) => {
    place = `event ${index} (${typeOf(event)})`;
    const { data, error } = parseExplained(runEventSchema, event);
    if (data) grammar.follow(data);
    else faults.push(`${place}: field "${error.issues[0]?.path.join('.')}": ${error.issues[0]?.message}`);
  });
  return ended ? [...faults, ...[...grammar.runs.keys()].map((run) => `run "${run}" never ends`)] : faults;
}

class Grammar {
  readonly runs = new Map<string, RunSoFar>();
  private leftPending = new Set<string>();
  private leftUndecided = new Set<string>();
  /** The calls that each sub-agent left pending, for a run that resumes it. */
  private readonly suspended = new Map<string | undefined, readonly string[] | undefined>();
  private readonly must: (holds: boolean, rule: string) => unknown;

  constructor(must: Grammar['must']) {
    this.must = must;
  }

  follow(event: RunEvent): void {
    if (event.run === undefined) return;
    const run = this.runs.get(event.run);
    if (event.type === 'run.start') {
      const parent = event.parent?.run;
      this.must(!run, 'its run is already open');
      this.must(parent === undefined || this.runs.has(parent), 'its parent is not open');
      const sets = {
        open: new Set<string>(),
        ids: new Set<string>(),
        calls: new Set(this.suspended.get(event.resumes)),
        started: new Set<string>(),
        approvals: new Set<string>(),
      };
      this.runs.set(event.run, { parent, phase: 'between steps', ...sets });
    } else if (run) this.inRun(event, run);
    else this.must(false, 'its run is not open');
  }

  private inRun(event: RunEvent, run: RunSoFar): unknown {
    const { must } = this;
    const block = `${event.type.split('.')[0]} ${'id' in event && event.id}`;
    switch (event.type) {
      case 'step.start':
        return this.move(run, 'between steps', 'in a response');
      case 'response.end':
        return this.move(run, 'in a response', 'after a response');
      case 'step.end':
        return this.move(run, 'after a response', 'between steps');
      case 'text.start':
      case 'reasoning.start':
      case 'tool.input.start':
        this.introduce(run, event.id);
        return run.open.add(block);
      case 'text.delta':
      case 'reasoning.delta':
      case 'tool.input.delta':
        must(event.text !== '', 'its text is empty');
        return must(run.open.has(block), 'its part is not open');
      case 'text.end':
      case 'reasoning.end':
        return must(run.open.delete(block), 'its part is not open');
      case 'tool.input.cut':
        must(run.open.delete(block), 'its input is not open');
        return run.calls.add(event.id);
      case 'tool.call':
        if (!run.open.delete(block)) this.introduce(run, event.id);
        return run.calls.add(event.id);
      case 'signature':
        return must(run.ids.has(event.id) || run.calls.has(event.id), 'it signs nothing in its run');
      case 'tool.start':
        must(!run.started.has(event.id), 'its tool has already started');
        run.started.add(event.id);
        return this.refer(run, event.id);
      case 'tool.progress':
        return this.refer(run, event.id);
      case 'tool.result':
        run.started.delete(event.id);
        return must(run.calls.delete(event.id) || this.leftPending.delete(event.id), 'its call is not pending');
      case 'approval.request':
        this.refer(run, event.call);
        return run.approvals.add(event.id);
      case 'approval.decision':
        return must(run.approvals.delete(event.id) || this.leftUndecided.delete(event.id), 'its request is not open');
      case 'run.end':
        this.move(run, 'between steps', 'between steps');
        must(event.outcome === 'completed' || run.approvals.size === 0, 'a failed run leaves an approval open');
        must(![...this.runs.values()].some(({ parent }) => parent === event.run), 'a sub-agent is still open');
        if (run.parent === undefined) {
          this.leftPending = new Set(event.pending?.calls);
          this.leftUndecided = new Set(event.pending?.approvals);
        } else this.suspended.set(event.run, event.pending?.calls);
        return this.runs.delete(event.run);
      default:
        return undefined;
    }
  }

  private refer(run: RunSoFar, call: string): void {
    if (!run.calls.has(call) && this.leftPending.delete(call)) run.calls.add(call);
    this.must(run.calls.has(call), 'its call is not pending');
  }

  private introduce(run: RunSoFar, id: string): void {
    this.must(run.phase === 'in a response', `it comes ${run.phase}, not in a response`);
    this.must(!run.ids.has(id), 'its id was used before');
    run.ids.add(id);
  }

  private move(run: RunSoFar, from: Phase, to: Phase): void {
    this.must(run.phase === from, `it comes ${run.phase}, not ${from}`);
    this.must(run.open.size === 0, 'a part is still open');
    run.phase = to;
  }
}
