import { createReporter, type Diagnostic, type Reporter } from '../../diagnostics.js';
import { type Ending, failedWith, truncated } from '../../events/ending.js';
import { Lifecycle } from '../../events/lifecycle.js';
import type { LooseEvent, RunEvent, RunEventOf, RunEventType } from '../../events/schema.js';
import { compact, copyJson, isEmpty, isJsonObject, setField } from '../../json.js';
import { type Limits, resolveLimits } from '../../limits.js';
import { type Control, ControlRecord } from '../../wire/control.js';
import { type Decoder, type Dialect, isWritable } from '../dialect.js';
import { DecodeError, InvalidEvent } from '../errors.js';
import { type AnyTable, dispatch } from '../table.js';
import { validate } from '../validate.js';
import { Variants } from '../variants.js';
import type { Draft, Fields, Notes } from './draft.js';
import { failureIn } from './failureIn.js';
import { Lane, type LaneOwner } from './lane.js';
import type { RunWriter } from './runWriter.js';

export interface DecodeOptions {
  /** What a malformed record does: fail the stream with a `DecodeError` (the default), or get reported and skipped. */
  readonly onInvalid?: 'error' | 'skip';
  /** Receives each loss and each repair. */
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
  readonly limits?: Partial<Limits>;
  /** Runs are `<idPrefix>-1`, `<idPrefix>-2`… The default is the dialect's id; streams that you merge need their own. */
  readonly idPrefix?: string;
}

/** One stream being decoded: it validates each record, and drives the dialect's table over the lifecycle. */
export class Decoding {
  readonly dialect: Dialect;
  readonly limits: Limits;
  readonly report: Reporter;
  readonly lifecycle: Lifecycle;
  readonly topLevel = new Set<RunWriter>();
  readonly nextRunId: () => string;
  /** The source's time for the record being read. A row sets it, and each event that the row writes gets it. */
  at: number | undefined;
  /** Position of the record being read. */
  index = -1;
  /** How many records were events of this dialect. */
  known = 0;
  private cut = false;
  private readonly skipsInvalid: boolean;
  /** They can only go back to their own dialect, so one that cannot be written need not look for them. */
  private readonly keepsUnknownFields: boolean;
  private readonly variants: Variants;
  private readonly unwrap: ((record: unknown) => unknown) | undefined;
  private readonly main: Lane;
  private readonly decoder: Decoder;
  private readonly rows: AnyTable;
  private readonly openFields: Dialect['openFields'];

  constructor(dialect: Dialect, options: DecodeOptions, emit: (event: RunEvent) => void) {
    let runs = 0;
    this.dialect = dialect;
    this.limits = resolveLimits(options.limits);
    this.report = createReporter(dialect.id, () => this.index, options.onDiagnostic);
    this.lifecycle = new Lifecycle({ report: this.report, limits: this.limits, sinkFor: () => emit });
    this.nextRunId = () => `${options.idPrefix ?? dialect.id}-${++runs}`;
    this.skipsInvalid = options.onInvalid === 'skip';
    this.keepsUnknownFields = isWritable(dialect);
    this.variants = Variants.of(dialect.readSchema ?? dialect.schema, dialect.body);
    this.unwrap = dialect.unwrap?.();
    this.main = this.lane();
    this.decoder = dialect.decoder(this.main, this);
    this.rows = this.decoder.on;
    this.openFields = dialect.openFields;
  }

  push(record: unknown): void {
    this.index++;
    this.at = undefined;
    try {
      if (record instanceof ControlRecord) this.control(record.control);
      else this.decode(record);
    } catch (error) {
      if (!(error instanceof InvalidEvent)) throw error;
      if (!this.skipsInvalid) throw new DecodeError(this.dialect.id, this.index, error);
      this.report.lose('invalid-event', `Skipped: ${error.description}.`);
    }
  }

  complete(): void {
    this.close(this.cut ? truncated : undefined);
  }

  fail(error: unknown): void {
    this.close(failedWith(error));
  }

  /** A lane for another agent of the same stream. */
  lane(owner: LaneOwner = {}): Lane {
    return new Lane(this, owner);
  }

  /**
   * Validates an event and runs its row, as is done for each record; a decoder calls it for one nested in another.
   * An event of an unknown type goes to `lane` as `native`.
   */
  read(record: unknown, table: AnyTable, lane: Lane): void {
    if (!isJsonObject(record)) throw new InvalidEvent('is not an object');
    const variant = this.variants.find(record);
    if (!variant) {
      const { tag } = this.variants;
      if (tag !== undefined && typeof record[tag] !== 'string')
        throw new InvalidEvent('expected a string', { field: tag });
      return lane.native(record);
    }
    this.known++;
    const event = validate(variant, record, this.limits, this.openFields);
    const fields = this.keepsUnknownFields && variant.unknownFields(event);
    if (fields) lane.emit({ type: 'echo', fields, form: { unknownFieldsOf: variant.name } });
    dispatch(table, variant.type, event);
  }

  /** A copy of something that a decoder holds back, since its source may reuse the object. */
  copy<Value>(value: Value): Value {
    // The outermost level is our own wrapping, and does not count towards the nesting limit.
    return copyJson(value, this.limits, -1);
  }

  /** Emits an event that belongs to no run. */
  between(draft: Draft<LooseEvent['type']>): void {
    this.lifecycle.push(this.stamp(draft, undefined));
  }

  /** Turns a draft into an event that shares no object with the source. */
  stamp<Type extends RunEventType>(draft: { type: Type } & Notes, run: string | undefined): RunEventOf<Type> {
    const { type } = draft;
    const event: Record<string, unknown> = run === undefined ? { type } : { type, run };
    for (const key in draft) {
      if (key === 'type' || key === 'fields' || key === 'form' || key === 'at') continue;
      setField(event, key, copyJson(Reflect.get(draft, key), this.limits));
    }
    if (this.at !== undefined) event.at = this.at;
    const [fields, form] = [this.copyNotes(draft.fields), this.copyNotes(draft.form)];
    if (fields || form) event.extra = compact({ dialect: this.dialect.id, fields, form });
    return event as RunEventOf<Type>;
  }

  private copyNotes(notes: Fields | undefined): Fields | undefined {
    return notes && !isEmpty(notes) ? this.copy(notes) : undefined;
  }

  private decode(record: unknown): void {
    const unwrapped = this.unwrap ? this.unwrap(record) : record;
    if (unwrapped !== undefined || record === undefined) this.read(unwrapped, this.rows, this.main);
  }

  private control(control: Control): void {
    switch (control.kind) {
      case 'done':
        return this.decoder.done?.();
      case 'cut':
        this.cut = true;
        return;
      case 'malformed':
        throw new InvalidEvent(`on line ${control.line} is not JSON`, { code: 'invalid-json' });
      case 'http-error':
        return this.failOutOfBand(failureIn(control.text, control.status));
      case 'unframed': {
        const failure = failureIn(control.text);
        if (failure) this.failOutOfBand(failure);
        else this.report.lose('unframed-text', 'Text outside any event was ignored.');
      }
    }
  }

  private failOutOfBand(ending: Ending): void {
    this.decoder.flush?.();
    if (this.topLevel.size === 0) this.main.start();
    for (const run of this.topLevel) if (run !== this.main.open) run.end(ending);
    if (this.main.open) this.main.end(ending);
  }

  /** Ends the open runs, as the source left them or with an ending that is known from outside the stream. */
  close(ending: Ending | undefined): void {
    this.at = undefined;
    try {
      this.decoder.flush?.();
    } finally {
      // Half a record shows that more was coming, even when it falls between runs.
      if (ending === truncated && this.topLevel.size === 0) this.main.start();
      for (const run of this.topLevel) run.leave(ending);
    }
  }
}
