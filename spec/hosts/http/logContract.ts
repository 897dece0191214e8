import { describe, expect, it, vi } from 'vitest';
import { until } from './support.js';

const said = (text, segment = 0) => ({ segment, event: { type: 'text.delta', run: 'r', id: 't', text } });
const last = (segment = 0) => ({ segment, final: true, event: { type: 'run.end', run: 'r', outcome: 'completed' } });
const address = { thread: 'thread', run: 'run' };

async function entriesOf(log, run = address, signal = new AbortController().signal) {
  const entries = [];
  for await (const batch of log.read(run, signal)) entries.push(...batch);
  return entries;
}

/** What any run log does. `createPair` gives a new, empty log twice: as the writer has it, and as a reader does. */
export function logContract(name, createPair) {
  describe(`a run log ${name}`, () => {
    async function start() {
      const [here, there] = await createPair();
      const hooks = { onWatched: vi.fn(), onFailure: vi.fn() };
      const write = (entries, run = address) => {
        const writer = here.write(run, hooks);
        for (const entry of entries) writer.append(entry);
        return writer;
      };
      return { there, hooks, write };
    }

    it('replays what was written, then follows it to its end', async () => {
      const { there, write } = await start();
      const writer = write([said('a')]);
      await until(async () => expect(await there.find('thread')).toMatchObject({ run: 'run', segment: 0 }));
      const reading = entriesOf(there);
      for (const entry of [said('b', 1), last(1)]) writer.append(entry);
      expect(await reading).toEqual([said('a'), said('b', 1), last(1)]);
      expect(await there.find('thread', 'run')).toMatchObject({ segment: 1, final: true });
    });

    it('keeps thousands of entries in order, and one of several megabytes whole', async () => {
      const { there, write } = await start();
      const entries = [
        ...Array.from({ length: 5000 }, (_, count) => said(`${count}`)),
        said('👋\n\0'.repeat(600_001)),
        last(),
      ];
      write(entries);
      expect(JSON.stringify(await entriesOf(there)) === JSON.stringify(entries)).toBe(true);
    });

    it("finds a thread's latest run, and an earlier one by its id", async () => {
      const { there, write } = await start();
      for (const run of ['first', 'second']) write([said(run), last()], { thread: 'thread', run });
      await until(async () => expect((await there.find('thread'))?.run).toBe('second'));
      expect((await there.find('thread', 'first')).run).toBe('first');
    });

    it('keeps threads apart, whatever their ids hold', async () => {
      const { there, write } = await start();
      const ids = ['a.b', 'a_b', 'a b', '*', '>', 'a\r\nPUB x', '\ud800', '\ud801'];
      for (const thread of ids) write([said(thread), last()], { thread, run: '*' });
      for (const thread of ids) expect(await entriesOf(there, { thread, run: '*' })).toEqual([said(thread), last()]);
      expect([await there.find('a'), await there.find('a.b', '>')]).toEqual([undefined, undefined]);
    });

    it('lets a waiting reader leave', async () => {
      const { there, write } = await start();
      write([said('a')]);
      await until(async () => expect(await there.find('thread')).toBeDefined());
      expect(await entriesOf(there, address, AbortSignal.timeout(500))).toEqual([said('a')]);
    });

    it('tells the writer that somebody watches', async () => {
      const { there, write, hooks } = await start();
      write([said('a')]);
      await until(() => {
        there.watch(address);
        expect(hooks.onWatched).toHaveBeenCalled();
      });
    });
  });
}
