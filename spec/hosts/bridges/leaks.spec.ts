import { getEventListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { hosts, sources } from './support/ends.js';
import { allow, createWorld } from './support/world.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function heapUsed() {
  await nextTurn();
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

// Between them, these have every source and every host.
it.each([
  ['pi', 'bus'],
  ['arcturn', 'pi'],
  ['inbrowser', 'arcturn'],
  ['bus', 'inbrowser'],
])('leaves nothing behind after 10,000 runs of a %s agent under a %s host', async (sourceName, hostName) => {
  const world = createWorld();
  const source = sources[sourceName](world);
  const host = hosts[hostName](source.agent, allow);
  async function prompt(times) {
    for (let run = 0; run < times; run++) {
      await host.prompt(run % 10 === 0 ? 'remove' : 'fail');
      // The history is the framework's to keep, and the record of tools is the spec's.
      source.forget?.();
      world.ran.length = 0;
    }
    return heapUsed();
  }
  const warm = await prompt(2000);
  const grown = (await prompt(8000)) - warm;
  expect(source.held()).toBe(0);
  expect(host.signal ? getEventListeners(host.signal, 'abort') : []).toEqual([]);
  expect(grown / 8000, 'bytes kept for each run').toBeLessThan(100);
});
