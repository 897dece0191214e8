import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { messageOf } from '../../../lib/messageOf.js';
import type { ViewData } from '../../viewer/data.js';
import { Input, type InputOptions } from '../input.js';
import { Output } from '../output.js';
import { count } from '../terminal.js';
import { Inspection, type InspectOptions } from './inspection.js';

export async function view(
  file: string | undefined,
  options: InputOptions & InspectOptions & { readonly out?: string },
): Promise<number> {
  const input = new Input(file, options);
  const output = new Output(options.out, input);
  if (output.isTerminal) throw new Error('the page would go to the terminal. Name a file with --out.');
  const made: Inspection[] = [];
  const failure = await input
    .read((source) => {
      const inspection = new Inspection(source, input, options);
      made.push(inspection);
      return inspection;
    })
    .then(() => undefined, messageOf);

  // What was read before a failure is the very thing to look at.
  const data = made.find(({ known }) => known > 0 || !failure)?.result();
  if (data) {
    await output.write(pageOf({ ...data, name: basename(input.name), failure }));
    await output.close();
  }
  if (failure) throw new Error(failure);
  console.error(`${data?.from}: ${count(data?.source.length ?? 0, 'event')}, ${data?.outcome}`);
  return 0;
}

/** The stream goes in as Base64, so nothing in it can be markup. The policy lets the page run our script and load nothing. */
function pageOf(data: ViewData): string {
  const built = join(createRequire(import.meta.url).resolve('agent-rx/package.json'), '../dist/viewer');
  const [script = '', style = ''] = ['main.js', 'main.css'].map((name) => readFileSync(join(built, name), 'utf8'));
  const hash = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="content-security-policy" content="default-src 'none'; connect-src data:; script-src ${hash(script)}; style-src ${hash(style)}">
<title>agent-rx</title>
<style>${style}</style>
<body>
<script type="text/plain" id="data">${gzipSync(JSON.stringify(data), { level: 1 }).toString('base64')}</script>
<script type="module">${script}</script>
`;
}
