import { createReporter, type Diagnostic, quote, type Reporter } from '../../diagnostics.js';
import { failedWith } from '../../events/ending.js';
import { Lifecycle } from '../../events/lifecycle.js';
import type { RunSink } from '../../events/openRun.js';
import { type Content, isDelta, type RunEvent } from '../../events/schema.js';
import type { RunState } from '../../events/state.js';
import { type Limits, resolveLimits } from '../../limits.js';
import { isKin, isOwn, type WritableDialect } from '../dialect.js';
import { type Capability, capabilities, LossAudit } from './capabilities.js';
import type { Encoder, Output, RunTable } from './output.js';
import { Scheduler, type SubagentPolicy } from './scheduler.js';
import { UnknownFields } from './unknownFields.js';

export interface EncodeOptions {
  /** Receives each loss and each repair. */
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
  readonly limits?: Partial<Limits>;
  /** The clock, in epoch milliseconds, for a timestamp that the target requires and the source lacks. */
  readonly now?: () => number;
  /** For a target that cannot nest: `'drop'` (the default) leaves sub-agents out, `'separate'` writes each as a run. */
  readonly subagents?: SubagentPolicy;
}

/** One stream being encoded: it makes the runs well-formed and fit for the target, then drives the dialect's table. */
export class Encoding<Event, Options> {
  private index = -1;
  private runs = 0;
  private readonly dialect: WritableDialect<Event, Options>;
  private readonly can: ReadonlySet<Capability>;
  private readonly report: Reporter;
  private readonly unknownFields: UnknownFields;
  private readonly encoder: Encoder;
  private readonly lifecycle: Lifecycle;
  private readonly scheduler: Scheduler;

  constructor(
    dialect: WritableDialect<Event, Options>,
    options: EncodeOptions & Options,
    emit: (event: Event) => void,
  ) {
    const { subagents = 'drop', now = Date.now } = options;
    const limits = resolveLimits(options.limits);
    const report = createReporter(dialect.id, () => this.index, options.onDiagnostic);
    const can = new Set(dialect.capabilities);
    const unknownFields = new UnknownFields(dialect);
    const out: Output<Event> = {
      ...report,
      emit(event, wrap) {
        const whole = unknownFields.restore(event);
        emit(wrap ? wrap(whole) : whole);
      },
      timeOf: (event) => event.at ?? now(),
      isOwn: (run) => isOwn(dialect, run.start.dialect),
      idOf: (call, run) => (call.start.sourceId !== undefined && out.isOwn(run) ? call.start.sourceId : call.id),
    };
    this.dialect = dialect;
    this.can = can;
    this.report = report;
    this.unknownFields = unknownFields;
    this.encoder = dialect.encoder(out, options);
    const strictOrder = !dialect.toolsOverlap;
    this.lifecycle = new Lifecycle({ report, limits, strictOrder, sinkFor: (run) => this.sinkFor(run) });
    this.scheduler = new Scheduler({ can, subagents, report, limits, emit: (event) => this.admit(event) });
  }

  push(event: RunEvent): void {
    this.index++;
    this.scheduler.push(event);
  }

  complete(): void {
    this.scheduler.close(undefined);
    this.encoder.flush?.();
  }

  fail(error: unknown): void {
    this.scheduler.close(failedWith(error));
    this.encoder.flush?.();
  }

  /** The one place where what belongs to another dialect is taken out, so that no encoder can leak it. */
  private admit(given: RunEvent): void {
    if (given.extra === undefined && isDelta(given.type)) return this.lifecycle.push(given);
    let event = given;
    const takes = event.extra?.form?.unknownFieldsOf ? isKin : isOwn;
    if (event.extra && !takes(this.dialect, event.extra.dialect)) {
      const { extra, ...modelled } = event;
      if (extra.fields) this.report.lose('extra', `Fields that only ${quote(extra.dialect)} has were left out.`);
      if (event.type === 'echo') return;
      event = modelled;
    }
    if (event.type === 'native' && !this.keeps(event.dialect, 'An event')) return;
    if (event.type === 'input' || event.type === 'tool.result') {
      const kept = (block: Content) => block.type !== 'native' || this.keeps(block.dialect, 'A content block');
      event = { ...event, content: event.content.filter(kept) };
    }
    if (event.type !== 'echo' || !this.unknownFields.expect(event)) this.lifecycle.push(event);
  }

  private keeps(tag: string, what: string): boolean {
    const own = isKin(this.dialect, tag);
    if (!own) this.report.lose('native', `${what} that only ${quote(tag)} has was left out.`);
    return own;
  }

  private sinkFor(run: RunState | undefined): RunSink {
    const lose = (capability: Capability) =>
      this.report.lose(capability, `${this.dialect.id} has no place for ${capabilities[capability]}.`);
    const followsAnother = run && !run.parent && this.runs++ > 0 && run.start.dialect !== this.dialect.id;
    if (followsAnother && !this.can.has('run-boundaries')) lose('run-boundaries');
    const audit = new LossAudit(this.dialect.id, this.can, run, lose);
    const table: Partial<RunTable> = run ? this.encoder.run(run) : this.encoder.between;
    return (event, subject) => {
      const { type } = event;
      const row = table[type];
      if (!row) throw new TypeError(`encode takes run events, and ${quote(String(type))} is not one here.`);
      // A delta needs nothing that the start of its part did not.
      if (!isDelta(type)) audit.check(event);
      // TypeScript cannot tie a row to its event through a key that is only known at run time.
      row(event as never, subject as never);
    };
  }
}
