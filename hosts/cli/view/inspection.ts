import { Checking } from '../../../lib/codec/checking.js';
import type { WritableDialect } from '../../../lib/codec/dialect.js';
import { Encoding } from '../../../lib/codec/encode/encoding.js';
import type { Diagnostic } from '../../../lib/diagnostics.js';
import type { Message } from '../../../lib/events/message.js';
import { MessageWriter } from '../../../lib/events/messageWriter.js';
import type { Outcome, RunEvent, Usage } from '../../../lib/events/schema.js';
import { addUsage } from '../../../lib/events/usage.js';
import type { Limits } from '../../../lib/limits.js';
import type { Mark, Row, SourceRow, TargetRow, ViewData } from '../../viewer/data.js';
import { grouped, shorten } from '../../viewer/words.js';
import { type Consumer, decoderFor, isDialect, type Source } from '../source.js';
import { Lanes } from './lanes.js';
import { gistOf, rowMaker } from './rows.js';

/** Past these, a browser can neither hold the page nor scroll its lists. */
const most = { events: 1_000_000, characters: 200_000_000 };

export interface InspectOptions {
  readonly to?: WritableDialect;
  readonly limit?: Partial<Limits>;
}

/** Reads a stream for the page. Each stage is fed one record at a time, so what it gives is that record's doing. */
export class Inspection implements Consumer {
  private readonly source: SourceRow[] = [];
  private readonly target: TargetRow[] = [];
  private readonly messages: Message[] = [];
  private readonly writer = new MessageWriter((message, position, earlier) => this.write(message, position, earlier));
  private readonly lanes = new Lanes();
  private readonly names: Pick<ViewData, 'from' | 'to'>;
  private readonly position: { readonly line: number };
  private readonly rowOf: (record: unknown) => Row;
  private readonly decoder: Consumer;
  private readonly checking: Checking | undefined;
  private readonly encoding: Encoding<unknown, object> | undefined;
  private characters = 0;
  private outcome: Outcome = 'truncated';
  private usage: Usage | undefined;
  /** Set once the input has ended. What happens then gets a row of its own. */
  private ending: SourceRow | undefined;

  constructor(from: Source, position: { readonly line: number }, { to, limit: limits }: InspectOptions) {
    const dialect = isDialect(from) ? from : undefined;
    const onDiagnostic = ({ kind, code, dialect, message }: Diagnostic) =>
      this.mark(kind, `${code} (${dialect}): ${message}`);
    const settings = { limits, onDiagnostic, onInvalid: 'skip' } as const;
    const targetRowOf = rowMaker(to);
    this.names = { from: from.id, to: to?.id };
    this.position = position;
    this.rowOf = rowMaker(dialect);
    this.decoder = decoderFor(from, settings, (event, time) => this.take(event, time));
    this.checking =
      dialect &&
      new Checking(dialect, { limits }, ({ kind, rule }) => this.mark('fault', `breaks the ${kind}: ${rule}`));
    this.encoding =
      to &&
      new Encoding(to, settings, (event) =>
        this.target.push({ ...this.counted(targetRowOf(event), this.target), origin: this.rowIndex() }),
      );
  }

  get known(): number {
    return this.decoder.known;
  }

  push(record: unknown): void {
    this.source.push({ ...this.counted(this.rowOf(record), this.source), line: this.position.line });
    this.checking?.push(record);
    this.decoder.push(record);
  }

  complete(): void {
    this.end();
    this.checking?.complete();
    this.decoder.complete?.();
    this.encoding?.complete();
  }

  fail(error: unknown): void {
    this.end();
    this.decoder.fail?.(error);
    this.encoding?.fail(error);
  }

  result(): Omit<ViewData, 'name' | 'failure'> {
    const { outcome, usage, messages, source, target } = this;
    return { ...this.names, outcome, usage, messages, source, target, lanes: this.lanes.result() };
  }

  private end(): void {
    this.ending = { type: '(end of input)', json: '{}', line: this.position.line };
  }

  private rowIndex(): number {
    if (this.ending && this.source.at(-1) !== this.ending) this.source.push(this.ending);
    return this.source.length - 1;
  }

  private change(update: (row: SourceRow) => void): void {
    const row = this.source[this.rowIndex()];
    if (row) update(row);
  }

  private counted(row: Row, rows: readonly Row[]): Row {
    this.characters += row.json.length;
    if (this.ending || (rows.length < most.events && this.characters <= most.characters)) return row;
    throw new Error(`a page holds at most ${grouped(most.events)} events and ${grouped(most.characters)} characters.`);
  }

  private mark(kind: Mark['kind'], text: string): void {
    this.change((row) => {
      row.marks ??= [];
      row.marks.push({ kind, text });
    });
  }

  private take(event: RunEvent, time = event.at): void {
    const isTop = this.writer.follower.runs.get(event.run ?? '')?.depth === 0;
    if (isTop && event.type === 'run.end') this.outcome = event.outcome;
    if (isTop && event.type === 'usage') this.usage = addUsage(this.usage, event.usage);
    this.change((row) => {
      const gist = gistOf(event);
      if (gist) row.gist = shorten(row.gist ? `${row.gist} · ${gist}` : gist, 160);
      row.time ??= time;
    });
    this.writer.follower.push(event);
    this.lanes.push(event, this.rowIndex());
    this.encoding?.push(event);
  }

  private write(message: Message, position: number, earlier: Message | undefined): void {
    const [parts, before] = [message, earlier].map((one) => (one && 'parts' in one ? one.parts : []));
    const part = parts === before ? -1 : (parts?.findLastIndex((one, index) => one !== before?.[index]) ?? -1);
    this.messages[position] = message;
    this.change((row) => {
      if (part >= 0 || !row.place) row.place = [position, part];
    });
  }
}
