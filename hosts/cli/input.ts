import { createReadStream, fstatSync, openSync, type Stats } from 'node:fs';
import type { DecodeOptions } from '../../lib/codec/decode/decoding.js';
import { Detection } from '../../lib/codec/detection.js';
import type { Dialect } from '../../lib/codec/dialect.js';
import { failStage } from '../../lib/codec/stage.js';
import { dialects } from '../../lib/dialects/index.js';
import { isRecordingHeader } from '../../lib/events/recording.js';
import { type Limits, resolveLimits } from '../../lib/limits.js';
import { messageOf } from '../../lib/messageOf.js';
import { ControlRecord } from '../../lib/wire/control.js';
import { RecordReader, slices } from '../../lib/wire/recordReader.js';
import { type Consumer, recording, type Source } from './source.js';
import type { Tally } from './tally.js';
import { causeOf } from './terminal.js';

export interface InputOptions {
  readonly from?: Dialect;
  readonly limit?: Partial<Limits>;
  readonly onInvalid?: 'error' | 'skip';
}

/** A dialect that has not shown itself by now is not going to. */
const recordsToDetect = 1_000;

/** A file or standard input, read as a stream of one dialect or as a recording. */
export class Input {
  readonly name: string;
  readonly stats: Stats;
  /** The line of the record being handled. */
  line = 1;
  bytes = 0;
  private readonly chunks: AsyncIterable<Uint8Array>;
  private readonly options: InputOptions;
  private readonly detection = new Detection(Object.values(dialects));
  /** The records read while the dialect was unknown. */
  private readonly undetected: { record: unknown; line: number }[] = [];
  /** How many records came before the first event of the dialect that `--from` named. */
  private records = 0;
  /** Whether a failure is the consumer's, at `line`, or else the reader's, at a record that it had not finished. */
  private handling = false;

  constructor(file: string | undefined, options: InputOptions) {
    const isStdin = file === undefined || file === '-';
    this.name = isStdin ? 'standard input' : file;
    this.options = options;
    if (isStdin && process.stdin.isTTY) throw new Error('no input. Name a file, or pipe a stream in.');
    try {
      const fd = isStdin ? 0 : openSync(file, 'r');
      this.stats = fstatSync(fd);
      if (this.stats.isDirectory()) throw new Error('it is a directory');
      this.chunks = isStdin ? process.stdin : createReadStream('', { fd });
    } catch (error) {
      throw new Error(`cannot read ${this.name}: ${causeOf(error)}.`);
    }
  }

  /** What the command line asks of a decoder, and of an encoder. */
  settings(tally?: Tally): DecodeOptions {
    return { limits: this.options.limit, onInvalid: this.options.onInvalid, onDiagnostic: tally?.add };
  }

  /**
   * Feeds every record to the consumer that `start` makes for the stream's dialect. `drain` is awaited after each
   * piece of input, and once more at the end even after a failure, so that nothing already read is lost.
   */
  async read(start: (source: Source) => Consumer, drain: () => Promise<void> = async () => {}): Promise<Source> {
    let dialect: Source | undefined = this.options.from;
    let consumer = dialect && start(dialect);
    const begin = (detected: Source) => {
      dialect = detected;
      consumer = start(detected);
      for (const { record, line } of this.undetected.splice(0)) this.handle(consumer, record, line);
      return consumer;
    };
    const reader = new RecordReader(resolveLimits(this.options.limit), (record, line) => {
      if (consumer) return this.handle(consumer, record, line);
      this.undetected.push({ record, line });
      const detected =
        this.undetected.length === 1 && isRecordingHeader(record) ? recording : this.detection.push(record);
      if (detected || this.undetected.length >= recordsToDetect) begin(detected ?? this.bestGuess());
    });

    const attempt = (action: () => void) => {
      try {
        action();
      } catch (error) {
        if (consumer) failStage(consumer, error);
        throw error instanceof UnknownDialect ? error : this.locate(error, reader);
      }
    };
    try {
      for await (const chunk of this.chunks) {
        for (const slice of slices(chunk)) {
          this.bytes += slice.length;
          attempt(() => reader.push(slice));
          await drain();
        }
      }
      attempt(() => {
        reader.complete();
        const ready = consumer ?? begin(this.bestGuess());
        if (ready.known === 0 && this.records > 0 && dialect) throw this.wrongDialect(dialect);
        ready.complete?.();
      });
    } finally {
      if (consumer) await drain();
    }
    return dialect ?? this.bestGuess();
  }

  private handle(consumer: Consumer, record: unknown, line: number): void {
    this.line = line;
    this.handling = true;
    // Should `--from` be wrong, detection can say what would be right.
    const inDoubt = this.options.from && consumer.known === 0 && !(record instanceof ControlRecord);
    if (inDoubt && ++this.records <= recordsToDetect) this.detection.push(record);
    consumer.push(record);
    this.handling = false;
  }

  private locate(error: unknown, reader: RecordReader): Error {
    const where = this.handling ? `line ${this.line}` : `from line ${reader.line} on`;
    const [likely, rival] = this.records > 0 ? this.detection.candidates : [];
    const differs = likely && !rival && likely.schema !== this.options.from?.schema;
    const hint = differs ? ` The stream looks like ${likely.id}.` : '';
    return new Error(`${this.name}, ${where}: ${messageOf(error)}${hint}`);
  }

  private bestGuess(): Dialect {
    const { candidates } = this.detection;
    const [only, rival] = candidates;
    if (only && !rival) return only;
    if (only) throw new UnknownDialect(`${this.name} could be ${idsOf(candidates)}. Say which with --from.`);
    const malformed = this.undetected.find(
      ({ record }) => record instanceof ControlRecord && record.control.kind === 'malformed',
    );
    if (malformed) throw new UnknownDialect(`${this.name}, line ${malformed.line}: the record is not JSON.`);
    if (this.undetected.length === 0) throw new UnknownDialect(`${this.name} holds no events.`);
    throw new UnknownDialect(`${this.name} holds no event of a known dialect. "agent-rx dialects" lists them.`);
  }

  private wrongDialect({ id }: Source): Error {
    const { candidates } = this.detection;
    const hint = candidates.length > 0 ? ` It looks like ${idsOf(candidates)}.` : '';
    return new UnknownDialect(`${this.name} holds no ${id} event.${hint}`);
  }
}

/** A fault of the input as a whole, which has no line. */
class UnknownDialect extends Error {}

function idsOf(candidates: readonly Dialect[]): string {
  return new Intl.ListFormat('en', { type: 'disjunction' }).format(candidates.map(({ id }) => id));
}
