import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';

/** A page in the Chromium that is on the PATH, or that `AGENT_RX_CHROMIUM` names. It closes with the test. */
export async function openPage(options?) {
  const executablePath =
    process.env.AGENT_RX_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  return browser.newPage(options);
}

/** Serves on loopback until the test ends, and gives the origin. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
