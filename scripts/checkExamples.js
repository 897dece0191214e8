// Runs each example against the built package.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

for (const example of readdirSync('examples').filter((file) => file.endsWith('.js'))) {
  const printed = execFileSync('node', [`examples/${example}`], { encoding: 'utf8', timeout: 60_000 });
  if (printed.trim() === '') throw new Error(`examples/${example} printed nothing.`);
  console.log(`examples/${example} runs.`);
}
