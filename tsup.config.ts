import { readFileSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';

const { exports, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const forNode: string[] = [
  ...Object.values<{ node?: string }>(exports).flatMap((entry) => entry.node ?? []),
  ...Object.values<string>(bin),
];

// Declarations come from tsc, since tsup's do not support TypeScript 7.
const common: Options = { format: 'esm', target: 'es2022', clean: true, silent: true, removeNodeProtocol: false };

export default defineConfig([
  // A module for each source file, so that a bundler can leave out whatever is not imported.
  {
    ...common,
    entry: ['{lib,operators,hosts}/**/*.ts', '!hosts/{cli,viewer}/**'],
    outDir: 'dist/modules',
    bundle: false,
  },
  // What `agent-rx view` puts in its page.
  {
    ...common,
    entry: ['hosts/viewer/main.ts', 'hosts/viewer/main.css'],
    outDir: 'dist/viewer',
    platform: 'browser',
    minify: true,
  },
  // Node pays for each file that it loads, and starts in half the time from a few chunks.
  {
    ...common,
    entry: forNode.map((file) => file.replace(/^(\.\/)?dist\/node\//, '').replace(/\.js$/, '.ts')),
    outDir: 'dist/node',
    splitting: true,
    treeshake: 'smallest',
  },
]);
