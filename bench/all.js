// Runs each part of the benchmark in a process of its own: those named, or else all.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { picked } from './measure.js';

for (const part of ['peers', 'pairs', 'wide', 'corpus', 'operators', 'bus', 'cli', 'serving', 'nats'].filter(picked)) {
  console.log(`\n## ${part}\n`);
  execFileSync(process.execPath, [fileURLToPath(new URL(`${part}.js`, import.meta.url))], { stdio: 'inherit' });
}
