// Compiles every code block of the manual against the built package, runs those that can be run, and follows its links.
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
const blocks = pages.flatMap((page) =>
  codeBlocks(page).map(({ language, code, line }) => {
    const kind = code.includes("from 'vitest'") ? 'spec' : /^declare /m.test(code) ? 'sketch' : 'program';
    const name = `${page.replace(/\W/g, '-')}-line-${line}.${kind}`;
    writeFileSync(join(folder, `${name}.${language}`), code);
    return { name, kind };
  }),
);
const compilerOptions = { emitDeclarationOnly: false, declaration: false, rootDir: '.', outDir: '.' };
const project = { extends: '../../tsconfig.json', compilerOptions, include: ['*.ts'], exclude: [] };
writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project));
writeFileSync(join(folder, 'vitest.config.js'), "export default { test: { include: ['*.spec.js'], update: true } };");

const run = (...args) => execFileSync('npx', args, { stdio: 'inherit' });
run('tsc', '-p', folder);
run('vitest', 'run', '--root', folder, '--reporter', 'dot');
// A block that declares something stands for a program that has it, and cannot run by itself.
const programs = blocks.filter(({ kind }) => kind === 'program');
for (const { name } of programs) execFileSync('node', [`${name}.js`], { cwd: folder, timeout: 60_000 });
const sketches = blocks.filter(({ kind }) => kind === 'sketch');
console.log(
  `${blocks.length} code blocks on ${pages.length} pages compile, and ${blocks.length - sketches.length} run.`,
);
