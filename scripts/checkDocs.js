// Compiles every code block of the manual against the built package, runs the `js` ones, and follows its links.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeBlocks } from './codeBlocks.js';

const folder = '.tmp/docs';
const pages = [
  ...readdirSync('.'),
  ...readdirSync('docs', { recursive: true }).map((page) => join('docs', page)),
].filter((file) => file.endsWith('.md'));

function brokenLinks(page) {
  const prose = readFileSync(page, 'utf8').replace(/^```.*?^```$/gms, '');
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
    const target = path === '' ? page : join(dirname(page), path);
    const leads = existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
    return leads ? [] : `${page}: ${link.slice(1)} leads nowhere`;
  });
}

function anchorsOf(page) {
  return [...readFileSync(page, 'utf8').matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const broken = pages.flatMap(brokenLinks);
if (broken.length > 0) throw new Error(broken.join('\n'));

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
const files = pages.flatMap((page) =>
  codeBlocks(page).map(({ language, code, line }) => {
    const file = join(folder, `${page.replace(/\W/g, '-')}-line-${line}.${language}`);
    writeFileSync(file, code);
    return file;
  }),
);
const compilerOptions = { noEmit: true, emitDeclarationOnly: false, declaration: false, rootDir: '.' };
writeFileSync(
  join(folder, 'tsconfig.json'),
  JSON.stringify({ extends: '../../tsconfig.json', compilerOptions, include: ['.'] }),
);
execFileSync('npx', ['tsc', '-p', folder], { stdio: 'inherit' });
for (const file of files.filter((file) => file.endsWith('.js'))) execFileSync('node', [file], { timeout: 60_000 });
console.log(`${files.length} code blocks on ${pages.length} pages compile or run.`);
