// Installs the package as a user would, from its tarball and from git, and runs the README's first example and the bin.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeBlocks } from './codeBlocks.js';

const [example] = codeBlocks('README.md');
/** The example ends with comments that show what it prints. */
const promised = [...example.code.matchAll(/^\/\/ (.*)$/gm)].map(([, line]) => `${line}\n`).join('');
const { peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** The install from git gets the newest. */
const oldestPeers = ['rxjs', 'zod'].map((name) => `${name}@${peerDependencies[name].replace('^', '')}`);
const sample = resolve('examples/pi-run.jsonl');

function inEmptyFolder(action) {
  const cwd = mkdtempSync(join(tmpdir(), 'agent-rx-'));
  try {
    action(cwd, (command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8' }));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function tryOut(source, ...peers) {
  inEmptyFolder((cwd, run) => {
    writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
    run('npm', 'install', '--no-audit', '--no-fund', source, ...peers);
    writeFileSync(join(cwd, 'example.js'), example.code);
    assert.equal(run('node', 'example.js'), promised);
    run('npx', '--no', 'agent-rx', 'convert', sample, '--to', 'arcturn', '--out', 'out.jsonl');
    assert.equal(run('npx', '--no', 'agent-rx', 'check', 'out.jsonl'), 'out.jsonl is valid arcturn\n');
  });
  console.log(`${[source, ...peers].join(' with ')} installs and works.`);
}

inEmptyFolder((cwd, run) => tryOut(join(cwd, run('npm', 'pack', '--silent', resolve('.')).trim()), ...oldestPeers));
tryOut(`git+${pathToFileURL('.')}`.replace(/\/$/, ''));
