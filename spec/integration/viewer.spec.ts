import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { call, result, say, script, subagent, think, usage, user } from '../../hosts/testing/index.js';
import { agUi, arcturn, inbrowserModel } from '../../lib/dialects/index.js';
import { openPage } from '../support/browser.js';
import { jsonLines, useCli } from '../support/cli.js';

const cli = useCli();
const busy = script(
  arcturn,
  user('Plan a trip'),
  think('Two cities.'),
  call('weather', { city: 'Oslo' }),
  call('weather', { city: 'Lima' }),
  subagent('scout', say('Scouting.')),
  result('Rain'),
  result('Sun'),
  say('Go to ', 'Li', 'ma.'),
  usage(1200, 8),
);

async function viewed(text, args = [], options?) {
  const ran = cli.run(['view', cli.write('run.jsonl', text), '--out', 'run.html', ...args]);
  const page = await openPage(options);
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', () => trouble.push('a dialog'));
  page.on('request', (request) => /^(file|data):/.test(request.url()) || trouble.push(request.url()));
  await page.goto(pathToFileURL(cli.path('run.html')).href);
  await page.locator('.row').first().waitFor();
  const texts = (selector) => page.locator(selector).allTextContents();
  const chosen = (list = 'Source') => texts(`[aria-label="${list} events"] [aria-selected=true] .type`);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  return { ...ran, page, trouble, texts, chosen, press };
}

describe('the page that view makes', () => {
  it('shows the conversation, the outcome, the usage, and a lane for each thing at once', async () => {
    const { page, texts, trouble } = await viewed(jsonLines(busy));
    expect(await texts('.block:not(.step)')).toEqual([
      'userPlan a trip',
      'Two cities.',
      'weathersucceeded{"city":"Oslo"}Rain',
      'weathersucceeded{"city":"Lima"}Sun',
      'Scouting.',
      'Go to Lima.',
    ]);
    expect(await page.locator('header').innerText()).toMatch(/completed.*1,200 tokens in, 8 out/s);
    const lanes = await page.locator('canvas').getAttribute('aria-label');
    expect(lanes).toMatch(/^Timeline: input, steps, reasoning, text, weather, weather, ↳ \S+$/);
    expect(trouble).toEqual([]);
  });

  it('lights what an event became, from either side, and marks what was lost', async () => {
    const { page, chosen, texts, press } = await viewed(jsonLines(busy), ['--to', 'inbrowser-session']);
    await page.getByLabel('Search').fill('"ma."');
    await page.locator('[aria-label="Translated events"] .row', { hasText: '"ma."' }).click();
    expect([await chosen(), await chosen('Translated')]).toEqual([['messageStream/textDelta'], ['text']]);
    expect(await texts('.block.lit')).toEqual(['Go to Lima.']);
    await page.getByLabel('Search').fill('');
    await page.getByLabel('Problems').check();
    await press('Home');
    const marks = [];
    for (const _ of await texts('[aria-label="Source events"] .row')) {
      marks.push(...(await texts('.mark')));
      await press('n');
    }
    expect(marks).toContainEqual(expect.stringMatching(/^losssubagents/));
  });

  it('finds text that is split over deltas, and filters by type', async () => {
    const { page, texts } = await viewed(jsonLines(script(inbrowserModel, say('one tw', 'o three'), usage(1, 2))));
    await page.getByLabel('Search').fill('ONE TWO');
    expect(await texts('.gist')).toEqual(['"one tw"']);
    await page.getByLabel('Search').fill('');
    await page.getByLabel('Event type').selectOption('usage');
    expect(await texts('.type')).toEqual(['usage']);
  });

  it('marks a broken rule at its event, and a cut-off run at the end', async () => {
    const { texts, press, page } = await viewed(
      jsonLines([
        { kind: 'text', text: 'Hi' },
        { kind: 'text', text: 7 },
      ]),
    );
    await press('n');
    expect(await texts('[aria-selected=true] .line')).toEqual(['2']);
    expect(await texts('.mark')).toContainEqual(expect.stringMatching(/^faultbreaks the schema: field "text"/));
    await press('End');
    expect(await texts('[aria-selected=true] .type')).toEqual(['(end of input)']);
    expect(await page.locator('header').innerText()).toContain('truncated');
  });

  it('keeps what was read before a limit, and says why it stopped', async () => {
    const events = [
      { kind: 'text', text: 'Hi' },
      { kind: 'text', text: '', deep: [[[[[]]]]] },
    ];
    const { status, texts } = await viewed(jsonLines(events), ['--limit', 'jsonDepth=3']);
    expect([status, await texts('.block.text'), await texts('[role=alert]')]).toEqual([
      1,
      ['cutHi'],
      [expect.stringMatching(/jsonDepth/)],
    ]);
  });

  it('lays marbles on real time where the stream has it, and chooses the one clicked', async () => {
    const events = script(agUi, say('early', 'late'));
    const late = events.findIndex(({ delta }) => delta === 'late');
    const timed = events.map((event, position) => ({
      ...event,
      timestamp: 1e12 + position + (position >= late ? 9000 : 0),
    }));
    const { page, texts } = await viewed(jsonLines(timed));
    expect(await page.getByLabel('Real time').isChecked()).toBe(true);
    const { width } = await page.locator('canvas').boundingBox();
    await page.locator('canvas').click({ position: { x: width - 29, y: 56 } });
    expect(await texts('[aria-selected=true] .gist')).toEqual(['"late"']);
  });

  it('treats everything in a stream as text', async () => {
    const markup = '</script><img src=x onerror=alert(1)><a href="javascript:alert(1)">x</a><!--';
    const events = [
      ...script(arcturn, user(markup), call(markup, { markup }), result(markup), say(markup)),
      { type: markup },
    ];
    const { page, texts, trouble, press } = await viewed(jsonLines(events), ['--to', 'ag-ui']);
    await press('End');
    expect([await texts('.block.text'), await page.locator('img, a').count(), trouble]).toEqual([[markup], 0, []]);
  });

  it('follows the colour scheme, and can be switched', async () => {
    const { page } = await viewed(jsonLines(busy), [], { colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe('rgb(15, 19, 25)');
    await page.getByLabel('Dark').uncheck();
    expect(await background()).toBe('rgb(255, 255, 255)');
  });

  it('opens 100,000 events with under 2,000 nodes, and reaches the last', async () => {
    const turn = (count) => [say(...Array(25).fill('word ')), call(`tool${count}`, { count }), result('ok')];
    const events = script(agUi, ...Array.from({ length: 3100 }, (_, count) => turn(count)).flat(), say('The end.'));
    expect(events.length).toBeGreaterThan(100_000);
    const { page, chosen, press, texts } = await viewed(jsonLines(events), ['--to', 'ai-sdk']);
    const nodes = () => page.evaluate(() => document.evaluate('count(//node())', document).numberValue);
    expect(await nodes()).toBeLessThan(2000);
    await press('End');
    expect([await chosen(), (await texts('.block.text')).at(-1)]).toEqual([['RUN_FINISHED'], 'The end.']);
    expect(await nodes()).toBeLessThan(2000);
  });
});
