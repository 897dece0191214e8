import { readFileSync } from 'node:fs';

/** The `ts` and `js` code blocks of a Markdown page, each with the line of its opening fence. */
export function codeBlocks(page) {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(/^```(ts|js)\n(.*?)^```$/gms)].map(({ 1: language, 2: code, index }) => ({
    language,
    code,
    line: text.slice(0, index).split('\n').length,
  }));
}
