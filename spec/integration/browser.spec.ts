// These take the built package, as a user's bundler does.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { say, script } from '../../hosts/testing/index.js';
import * as exported from '../../lib/dialects/index.js';
import { listen, openPage } from '../support/browser.js';

async function bundle(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'browser',
    write: false,
  });
  return outputFiles[0].text;
}

const pair = (from, to) => `
  import { readEvents } from 'agent-rx';
  import { ${[...new Set([from, to])]} } from 'agent-rx/dialects';
  import { translate } from 'agent-rx/operators';
  export const convert = (source) => readEvents(source).pipe(translate(${from}, ${to}));`;

const names = Object.keys(exported).filter((name) => name !== 'dialects');
const targets = Object.entries(exported).flatMap(([name, dialect]) => ('encoder' in dialect ? name : []));

it.each(targets)('bundles any dialect with %s, rxjs and zod to at most 60 KB gzipped', async (to) => {
  const sizes = await Promise.all(names.map(async (from) => [from, gzipSync(await bundle(pair(from, to))).length]));
  expect(sizes.filter(([, size]) => size > 60_000)).toEqual([]);
});

it('translates in Chromium under a content security policy that forbids eval', async () => {
  const words = Array.from({ length: 2000 }, (_, index) => `${index} `);
  const files = {
    '/': ['text/html', '<!doctype html><script type="module" src="/main.js"></script><output></output>'],
    '/run.jsonl': [
      'text/plain',
      script(exported.piJson, say(...words))
        .map((event) => JSON.stringify(event))
        .join('\n'),
    ],
    '/main.js': [
      'text/javascript',
      await bundle(`${pair('piJson', 'agUi')}
        const output = document.querySelector('output');
        try { new Function(''); } catch { output.dataset.eval = 'refused'; }
        convert(await fetch('/run.jsonl')).subscribe((event) => {
          output.append(event.delta ?? '');
          output.dataset.last = event.type;
        });`),
    ],
  };
  const origin = await listen((request, response) => {
    const [type, body] = files[request.url] ?? ['text/plain', ''];
    response.writeHead(200, { 'content-type': type, 'content-security-policy': "default-src 'self'" }).end(body);
  });
  const page = await openPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(origin);
  expect(await page.textContent('output[data-eval=refused][data-last=RUN_FINISHED]')).toBe(words.join(''));
  expect(errors).toEqual([]);
});
