import type { WritableDialect } from '../../lib/codec/dialect.js';
import { Encoding } from '../../lib/codec/encode/encoding.js';
import type { SubagentPolicy } from '../../lib/codec/encode/scheduler.js';
import { createReporter } from '../../lib/diagnostics.js';
import { Follower } from '../../lib/events/follower.js';
import type { RunEvent } from '../../lib/events/schema.js';
import { RunRedactor } from '../../lib/redaction/runRedactor.js';
import { Scrubber } from '../../lib/redaction/scrubber.js';
import { findersFor } from '../../lib/redaction/secrets.js';
import { EventWriter } from '../../lib/wire/eventWriter.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { Progress } from './progress.js';
import { decoderFor, followedBy } from './source.js';
import { Tally } from './tally.js';

interface ConvertOptions extends InputOptions {
  readonly to: WritableDialect;
  readonly out?: string;
  readonly redact?: readonly string[];
  readonly subagents?: SubagentPolicy;
  readonly verbose?: boolean;
}

export async function convert(file: string | undefined, options: ConvertOptions): Promise<number> {
  const { to, subagents, redact, verbose } = options;
  const input = new Input(file, options);
  const output = new Output(options.out, input);
  const writer = new EventWriter(to.framing);
  const tally = new Tally(verbose ? () => input.line : undefined);
  const settings = { ...input.settings(tally), subagents };
  const encoding = new Encoding(to, settings, writer.push);
  const encode = (event: RunEvent) => encoding.push(event);
  const report = createReporter('redact', () => input.line, tally.add);
  const scrubber = redact && new Scrubber(findersFor(redact));
  const next = scrubber ? new Follower(() => new RunRedactor(scrubber, encode, report).push) : encoding;
  // The line of progress would be torn by anything else that goes to the terminal.
  const progress =
    process.stderr.isTTY && !output.isTerminal && !verbose ? new Progress(process.stderr, input.stats) : undefined;

  const from = await input
    .read(
      (source) =>
        followedBy(
          decoderFor(source, settings, (event) => next.push(event)),
          encoding,
        ),
      () => {
        progress?.update(input.bytes);
        return output.drain(writer);
      },
    )
    .finally(() => progress?.clear());
  writer.end();
  await output.drain(writer);
  await output.close();
  console.error(`${from.id} to ${to.id}: ${tally}`);
  return 0;
}
