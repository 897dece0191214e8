import type { WritableDialect } from '../../lib/codec/dialect.js';
import type { SubagentPolicy } from '../../lib/codec/encode/scheduler.js';
import { Translation } from '../../lib/codec/stage.js';
import { EventWriter } from '../../lib/wire/eventWriter.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { Tally } from './tally.js';

export interface ConvertOptions extends InputOptions {
  readonly to: WritableDialect;
  readonly out?: string;
  readonly onInvalid?: 'error' | 'skip';
  readonly subagents?: SubagentPolicy;
  readonly verbose?: boolean;
}

export async function convert(file: string | undefined, options: ConvertOptions): Promise<number> {
  const { to, limit: limits, onInvalid, subagents, verbose } = options;
  const input = new Input(file, options);
  const output = new Output(options.out, input);
  const writer = new EventWriter(to.framing);
  const tally = new Tally(verbose ? () => input.line : undefined);

  const drain = async () => {
    for (let text = writer.take(); text !== ''; text = writer.take()) await output.write(text);
  };

  const from = await input.read(
    (dialect) => new Translation(dialect, to, { limits, onInvalid, subagents, onDiagnostic: tally.add }, writer.push),
    drain,
  );
  writer.end();
  await drain();
  await output.close();
  console.error(`${from.id} to ${to.id}: ${tally}`);
  return 0;
}
