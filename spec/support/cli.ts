import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll } from 'vitest';

/** The command line, built from the source into a folder of its own, where it also runs. */
export function useCli() {
  mkdirSync('.tmp', { recursive: true });
  const cwd = resolve(mkdtempSync('.tmp/cli-'));
  const bin = join(cwd, 'bin.js');
  beforeAll(() =>
    build({
      entryPoints: ['hosts/cli/bin.ts'],
      outfile: bin,
      bundle: true,
      packages: 'external',
      format: 'esm',
      platform: 'node',
    }),
  );
  afterAll(() => rmSync(cwd, { recursive: true }));
  return {
    path: (name) => join(cwd, name),
    write(name, content) {
      writeFileSync(join(cwd, name), content);
      return name;
    },
    run(args, options?) {
      const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], {
        cwd,
        encoding: 'utf8',
        input: '',
        maxBuffer: 2 ** 28,
        ...options,
      });
      return { status, stdout, stderr };
    },
    start: (args, options?) => spawn(process.execPath, [bin, ...args], { cwd, ...options }),
  };
}

export const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
