// Each command, and a cold start of the library, as whole processes. `--huge` also converts a file of 1 GB.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { arcturn } from 'agent-rx/dialects';
import { encode } from 'agent-rx/operators';
import { from } from 'rxjs';
import { sizes } from './growth.js';
import { machine, median, table } from './measure.js';
import { runOf } from './shapes.js';

const folder = mkdtempSync(join(tmpdir(), 'agent-rx-bench-'));
const bin = fileURLToPath(new URL('../dist/node/hosts/cli/bin.js', import.meta.url));
const reporting = "data:text/javascript,process.on('exit',()=>console.error('',process.resourceUsage().maxRSS))";

function linesOf(events) {
  let text = '';
  from(events)
    .pipe(encode(arcturn))
    .subscribe((event) => {
      text += `${JSON.stringify(event)}\n`;
    });
  return text;
}

function run(args, rounds = 3) {
  const samples = Array.from({ length: rounds }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, ['--import', reporting, ...args], {
      stdio: ['ignore', 'ignore', 'pipe'],
      cwd: new URL('.', import.meta.url),
    });
    if (status !== 0) throw new Error(String(stderr));
    return [performance.now() - start, /(\d+)\n$/.exec(stderr)[1] / 1000];
  });
  return `${median(samples.map(([ms]) => ms)).toFixed(0)} ms, ${samples[0][1].toFixed(0)} MB`;
}

const commands = [
  'convert --to ag-ui',
  'convert --to ag-ui --redact secret',
  'check',
  'summary',
  'show',
  'record',
  'replay --to ag-ui --speed Infinity',
  'view --to ag-ui',
];
const short = JSON.stringify(linesOf(runOf('text', 45)));
const coldStarts = {
  'Node alone': '',
  'Importing rxjs and zod/mini': "import 'rxjs'; import 'zod/mini';",
  'Importing one pair, and translating 50 events': `import { readEvents } from 'agent-rx';
    import { agUi } from 'agent-rx/dialects/ag-ui';
    import { arcturn } from 'agent-rx/dialects/arcturn';
    import { translate } from 'agent-rx/operators';
    readEvents(${short}).pipe(translate(arcturn, agUi)).subscribe();`,
};

try {
  const files = sizes.map((size) => {
    const file = join(folder, `${size}.jsonl`);
    writeFileSync(file, linesOf(runOf('many turns', size)));
    return file;
  });
  console.log(`Wall time and peak memory. ${machine()}.\n`);
  console.log(
    table(
      ['Command', '1,000 events', '10,000', '100,000'],
      commands.map((command) => [command, ...files.map((file) => run([bin, ...command.split(' '), file]))]),
    ),
  );
  console.log(
    `\n${table(
      ['Cold start', ''],
      Object.entries(coldStarts).map(([name, code]) => [name, run(['--input-type=module', '--eval', code], 9)]),
    )}`,
  );
  if (process.argv.includes('--huge')) {
    const [file, text] = [join(folder, 'huge.jsonl'), linesOf(runOf('many turns', 100_000))];
    for (let size = 0; size < 1e9; size += text.length) appendFileSync(file, text);
    console.log(`\n1 GB, convert --to ag-ui: ${run([bin, 'convert', '--to', 'ag-ui', file], 1)}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
