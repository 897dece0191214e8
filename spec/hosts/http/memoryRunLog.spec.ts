import { expect, it } from 'vitest';
import { memoryRunLog } from '../../../hosts/http/index.js';
import { logContract } from './logContract.js';

logContract('in memory', () => Array(2).fill(memoryRunLog()));

it('makes room by forgetting the run that finished first', async () => {
  const log = memoryRunLog({ maxBytes: 2500 });
  const event = { type: 'text.delta', run: 'r', id: 't', text: 'x'.repeat(1000) };
  const threads = ['a', 'b', 'c'];
  for (const thread of threads) log.write({ thread, run: 'r' }, {}).append({ segment: 0, final: true, event });
  const found = await Promise.all(threads.map((thread) => log.find(thread)));
  expect(found.map(Boolean)).toEqual([false, true, true]);
});
