import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { defaultLimits } from '../../lib/limits.js';
import { messageOf } from '../../lib/messageOf.js';
import { check } from './check.js';
import { convert } from './convert.js';
import { listDialects, sourceDialect, targetDialect } from './dialects.js';
import { addLimit, addSecret, portOf, speedOf } from './options.js';
import { ClosedPipe } from './output.js';
import { record } from './record.js';
import { replay } from './replay.js';
import { show } from './show.js';
import { summary } from './summary.js';
import { oneLine } from './terminal.js';

/** Runs the command line, and returns its exit code. A fault is one line on standard error, never a stack trace. */
export async function main(args: readonly string[]): Promise<number> {
  let exitCode = 0;
  const complain = (message: string) => console.error(`agent-rx: ${oneLine(message.replace(/^error: /, ''))}`);
  try {
    const program = createProgram((code) => {
      exitCode = code;
    }, complain);
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (error instanceof ClosedPipe) return 0;
    complain(messageOf(error));
    return 1;
  }
}

function createProgram(exit: (code: number) => void, complain: (message: string) => void): Command {
  const { version } = createRequire(import.meta.url)('agent-rx/package.json');
  const program = new Command('agent-rx')
    .description("Translates the event streams of AI agents from one framework's dialect into another's.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: complain });

  const command = (name: string, description: string, example: string) =>
    program.command(name).description(description).addHelpText('after', `\nExample:\n  agent-rx ${example}`);
  const reading = (name: string, description: string, example: string) =>
    command(name, description, example)
      .argument('[file]', 'JSON Lines, server-sent events or a JSON array; standard input without it')
      .option('--from <id>', "the input's dialect; detected without it", sourceDialect)
      .option('--limit <name=value>', `change a limit: ${Object.keys(defaultLimits).join(', ')}`, addLimit);
  const onInvalid = () =>
    new Option('--on-invalid <action>', 'what a malformed record does').choices(['error', 'skip']).default('error');

  const writing = (name: string, description: string, example: string) =>
    reading(name, description, example).option('-o, --out <file>', 'write here, and not to standard output');

  writing('convert', 'translate a stream into another dialect', 'convert run.jsonl --to arcturn > arcturn.jsonl')
    .requiredOption('--to <id>', 'the dialect to write', targetDialect)
    .option('--redact <secret>', 'replace this text wherever it appears; can be repeated', addSecret)
    .addOption(onInvalid())
    .addOption(
      new Option('--subagents <policy>', 'for a dialect that cannot nest them')
        .choices(['drop', 'separate'])
        .default('drop'),
    )
    .option('-v, --verbose', 'list each loss and repair, with its line')
    .action(async (file, options) => exit(await convert(file, options)));

  reading('summary', "print a stream's text, tool calls, outcome and usage", 'summary run.jsonl --json')
    .option('--json', 'print it as JSON')
    .addOption(onInvalid())
    .action(async (file, options) => exit(await summary(file, options)));

  reading('check', "hold a stream to its dialect's schema and order rules", 'check run.jsonl --from pi').action(
    async (file, options) => exit(await check(file, options)),
  );

  reading('show', 'print the conversation as it arrives', 'show run.jsonl')
    .addOption(onInvalid())
    .action(async (file, options) => exit(await show(file, options)));

  writing('view', 'make a page that shows every event of a stream', 'view run.jsonl --to ag-ui --out run.html')
    .option('--to <id>', 'show its translation beside it', targetDialect)
    .action(async (file, options) => exit(await (await import('./view/view.js')).view(file, options)));

  writing('record', 'store a live stream with its timing', 'record --out run.recording.jsonl < live.pipe')
    .addOption(onInvalid())
    .action(async (file, options) => exit(await record(file, options)));

  reading('replay', 'play a recording or a stream in time', 'replay run.jsonl --to ai-sdk --serve')
    .requiredOption('--to <id>', 'the dialect to write', targetDialect)
    .option('--speed <factor>', '2 is twice as fast, and Infinity at once', speedOf, 1)
    .option('--serve', 'be an ag-ui or ai-sdk endpoint on 127.0.0.1')
    .option('--port <number>', 'the port to serve on; 0 picks a free one', portOf, 8787)
    .addOption(onInvalid())
    .action(async (file, options) =>
      exit(await (options.serve ? (await import('./serve.js')).serve : replay)(file, options)),
    );

  command('dialects', 'list the dialects', 'dialects').action(async () => exit(await listDialects()));
  return program;
}
