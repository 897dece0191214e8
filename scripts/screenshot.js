// Takes the picture of the viewer that the manual shows. It needs a build, and the path of a Chromium as its argument.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { arcturn } from 'agent-rx/dialects';
import { call, callInput, progress, result, say, script, subagent, think, usage, user } from 'agent-rx/testing';
import { chromium } from 'playwright-core';

const events = script(
  arcturn,
  user('Oslo or Lima this weekend?'),
  think('I need ', 'both forecasts, ', 'and fares.'),
  ...['Oslo', 'Lima'].flatMap((city) => [callInput('forecast', '{"city":', `"${city}"}`), call('forecast')]),
  usage(812, 46),
  progress('Asking…'),
  result('Rain, 4 °C'),
  result('Sun, 26 °C'),
  call('fares', { to: 'Lima' }),
  subagent('scout', say('Two seats ', 'are left ', 'on Friday.')),
  result('€640'),
  say('Lima: ', 'sun, ', 'and a seat ', 'for €640.'),
  usage(950, 14),
);

mkdirSync('.tmp', { recursive: true });
writeFileSync('.tmp/trip.jsonl', events.map((event) => JSON.stringify(event)).join('\n'));
execFileSync('node', [
  'dist/node/hosts/cli/bin.js',
  'view',
  '.tmp/trip.jsonl',
  '--to',
  'inbrowser-session',
  '--out',
  '.tmp/trip.html',
]);

const browser = await chromium.launch({ executablePath: process.argv[2] });
const page = await browser.newPage({ viewport: { width: 1440, height: 800 } });
await page.goto(pathToFileURL('.tmp/trip.html').href);
await page.locator('.row').first().waitFor();
for (let row = 0; row < events.findIndex(({ type }) => type === 'toolEnd'); row++) await page.keyboard.press('j');
await page.screenshot({ path: 'docs/viewer.png' });
await browser.close();
