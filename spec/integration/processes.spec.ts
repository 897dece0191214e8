import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { acpStream, fromAcpAgent } from '../../hosts/acp/index.js';
import { all, allow } from '../hosts/bridges/support/world.js';
import { openPage } from '../support/browser.js';
import { summaryOfRuns } from '../support/run.js';

function start(file) {
  const child = spawn(process.execPath, [file], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  return child;
}

it('the example page chats and approves a tool in Chromium', async () => {
  const page = await openPage();
  await page.goto(String(await once(start('examples/chat/server.js').stdout, 'data')));
  await page.getByLabel('Message').fill('Tidy <b>up</b>');
  await page.getByText('Send').click();
  await page.getByText('Approve').click();
  await page.getByText('The log is gone.').waitFor();
  expect(await page.locator('li').allInnerTexts()).toEqual([
    'user: Tidy <b>up</b>',
    'assistant: I can tidy up. remove {"path":"old.log"}',
    'tool: Removed old.log.',
    'assistant: The log is gone.',
  ]);
});

it('an ACP agent works over stdio, and exits when its input ends', async () => {
  const child = start('spec/integration/support/acpAgent.js');
  const events = await all(fromAcpAgent(acpStream(child.stdin, child.stdout)).run('Go', { approve: allow }));
  expect(summaryOfRuns(events)).toMatchObject({ text: 'Done.', outcome: 'completed', tools: [{ isError: false }] });
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});
