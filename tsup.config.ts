import { readFileSync } from 'node:fs';
import { defineConfig } from 'tsup';

const { exports, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const published: string[] = [
  ...Object.values<{ default?: string }>(exports).flatMap((entry) => entry.default ?? []),
  ...Object.values<string>(bin),
];

// The export map is the one list of entry points. Declarations come from tsc, since tsup's do not support TypeScript 7.
export default defineConfig({
  entry: published.map((file) => file.replace(/^(\.\/)?dist\//, '').replace(/\.js$/, '.ts')),
  format: 'esm',
  target: 'es2022',
  splitting: true,
  clean: true,
  silent: true,
  removeNodeProtocol: false,
});
