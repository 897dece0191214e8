import { Summarizer, type Summary } from '../../lib/events/summary.js';
import { Input, type InputOptions } from './input.js';
import { Output } from './output.js';
import { decoderFor } from './source.js';
import { Tally } from './tally.js';
import { oneLine, printable } from './terminal.js';

interface SummaryOptions extends InputOptions {
  readonly json?: boolean;
}

export async function summary(file: string | undefined, options: SummaryOptions): Promise<number> {
  const input = new Input(file, options);
  const output = new Output(undefined, input);
  const summarizer = new Summarizer();
  const tally = new Tally();
  const settings = input.settings(tally);
  const print = (result: Summary) =>
    output.write(options.json ? `${JSON.stringify(result, null, 2)}\n` : describe(result));
  let hasRead = false;

  try {
    await input.read((source) =>
      decoderFor(source, settings, (event) => {
        hasRead ||= event.run !== undefined;
        summarizer.push(event);
      }),
    );
  } catch (error) {
    // What came before the fault is still worth having, though never as a success.
    if (hasRead) await print({ ...summarizer.result(), outcome: 'error' });
    throw error;
  }
  await print(summarizer.result());
  if (!tally.isEmpty) console.error(`${tally}`);
  return 0;
}

function describe({ text, reasoning, tools, outcome, usage }: Summary): string {
  const calls = tools.map(({ name, args, isError }) => {
    const result = isError === null ? 'no result' : isError ? 'failed' : 'ok';
    return `${oneLine(name)} ${JSON.stringify(args)}: ${result}`;
  });
  const rows = {
    outcome,
    usage: usage ? `${usage.input} tokens in, ${usage.output} out` : 'not reported',
    tools: calls.join('\n'),
    reasoning,
    text,
  };
  const labelWidth = 11;
  return Object.entries(rows)
    .filter(([, value]) => value !== '')
    .map(
      ([label, value]) =>
        `${label.padEnd(labelWidth)}${printable(value).replaceAll('\n', `\n${' '.repeat(labelWidth)}`)}\n`,
    )
    .join('');
}
