import { lastValueFrom, tap, toArray } from 'rxjs';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { fromBusAgent, serveOnBus } from '../../../hosts/index.js';
import { makaio } from '../../../lib/dialects/index.js';
import { createBus } from '../../../lib/index.js';
import { record } from '../../lib/bus/support.js';
import { ofType, summaryOfRuns, violations } from '../../support/run.js';
import { agentOf } from './support.js';

export const eventsOf = (run) => lastValueFrom(run.pipe(toArray()));
export const summary = async (run) => summaryOfRuns(await eventsOf(run));

/** An agent that is served in one process and used in another. `createNetwork` is as for `busContract`. */
export function bridgeContract(name, createNetwork) {
  describe(`an agent across ${name}`, () => {
    let [network, near, far, service, heard] = [];

    beforeEach(async () => {
      network = await createNetwork();
      near = createBus({ transport: await network.connect() });
      far = createBus({ transport: await network.connect() });
      heard = record(far.on('agent.*'));
    });
    afterEach(async () => {
      await service.close();
      await network.settle();
      await network.close?.();
      expect(violations(makaio, heard)).toEqual([]);
    });

    async function reach(agent, options?) {
      service = serveOnBus(agent, far, { agentId: 'coder' });
      await network.settle();
      return fromBusAgent(near, { agentId: 'coder', ...options });
    }
    const whenWaiting = (action) => tap((event) => event.type === 'text.delta' && action());

    it('gives one run, with its prompt, reasoning, text and usage, and then another', async () => {
      const agent = agentOf(async ({ step, part, say, prompt }) => {
        await step(() => part('reasoning', 'Hm'));
        await say(`re ${prompt}`, { input: 3, output: 2 });
      });
      const remote = await reach(agent);
      for (const prompt of ['one', 'two']) {
        const events = await eventsOf(remote.run(prompt));
        expect([events[0].type, events.at(-1).type]).toEqual(['run.start', 'run.end']);
        expect(ofType(events, 'input')).toMatchObject([{ run: events[0].run, content: [{ text: prompt }] }]);
        expect(ofType(events, 'usage')).toMatchObject([{ usage: { input: 3, output: 2 } }]);
        expect(summaryOfRuns(events)).toMatchObject({ outcome: 'completed', text: `re ${prompt}`, reasoning: 'Hm' });
      }
    });

    it('fails with the message and the category', async () => {
      const remote = await reach(agentOf(() => Promise.reject(new Error('429 Too Many Requests'))));
      const error = { message: '429 Too Many Requests', code: 'rate_limit' };
      expect((await eventsOf(remote.run('hi'))).at(-1)).toMatchObject({ outcome: 'error', error });
    });

    it('is asked for two approvals at once, of which one edits and one denies', async () => {
      const agent = agentOf(({ use, say }) => use({ n: 1 }, { n: 2 }).then(() => say('Done')));
      const asked = [];
      async function approve(request) {
        asked.push(request);
        await vi.waitFor(() => expect(asked).toHaveLength(2), { interval: 1 });
        return request.args.n === 1 ? { verdict: 'allow', args: { n: 10 } } : { verdict: 'deny', reason: 'No' };
      }
      const events = await eventsOf((await reach(agent)).run('hi', { approve }));
      expect(agent.ran).toEqual([{ n: 10 }]);
      const byCall = (type, field) =>
        Object.fromEntries(ofType(events, type).map((event) => [event.call ?? event.id, event[field]]));
      expect(byCall('approval.decision', 'verdict')).toEqual({ c0: 'allow', c1: 'deny' });
      expect(byCall('tool.result', 'status')).toEqual({ c0: 'succeeded', c1: 'denied' });
      expect(events.at(-1).outcome).toBe('completed');
    });

    it.each([
      ['no approver', undefined, 'completed'],
      ['a denial that aborts', () => ({ verdict: 'deny', abort: true }), 'aborted'],
    ])('runs no tool with %s', async (_, approve, outcome) => {
      const agent = agentOf(({ use }) => use({}));
      expect(await summary((await reach(agent)).run('hi', { approve }))).toMatchObject({ outcome });
      expect(agent.ran).toEqual([]);
    });

    it('is cancelled by the signal, and can be prompted again', async () => {
      const [agent, controller] = [agentOf(), new AbortController()];
      const remote = await reach(agent);
      const run = remote.run('wait', { signal: controller.signal }).pipe(whenWaiting(() => controller.abort()));
      expect(await summary(run)).toMatchObject({ outcome: 'aborted', text: 'Waiting' });
      expect(await summary(remote.run('next'))).toMatchObject({ outcome: 'completed', text: 're next' });
      expect(agent.runs.map(({ signal }) => signal.aborted)).toEqual([true, false]);
    });

    it('is cancelled by unsubscribing', async () => {
      const agent = agentOf();
      const subscription = (await reach(agent))
        .run('wait')
        .pipe(whenWaiting(() => subscription.unsubscribe()))
        .subscribe();
      await vi.waitFor(() => expect(agent.runs[0].signal.aborted).toBe(true), { interval: 1 });
    });

    it("keeps callers apart, and one's cancel does not stop another's turn", async () => {
      const [agent, controller] = [agentOf(), new AbortController()];
      const first = summary((await reach(agent)).run('wait'));
      const caller = () => fromBusAgent(near, { agentId: 'coder' });
      const second = summary(caller().run('second', { signal: controller.signal }));
      const third = summary(caller().run('third'));
      await network.settle();
      controller.abort();
      expect(await second).toMatchObject({ outcome: 'aborted', text: '' });
      await network.settle();
      agent.release();
      expect(await Promise.all([first, third])).toMatchObject([
        { outcome: 'completed', text: 'Waiting' },
        { outcome: 'completed', text: 're third' },
      ]);
    });

    it('ends as aborted when its turn is superseded or its message merged', async () => {
      const first = summary((await reach(agentOf())).run('wait'));
      const second = summary(fromBusAgent(near, { agentId: 'coder' }).run('second'));
      await network.settle();
      await service.sendMessage({ message: 'now', deliveryMode: 'immediate' });
      expect(await Promise.all([first, second])).toMatchObject([{ outcome: 'aborted' }, { outcome: 'aborted' }]);
    });

    it('is described and changed, and says why not', async () => {
      const members = { capabilities: () => ({ tools: ['bash'] }), setModel: vi.fn(), setCredentials: vi.fn() };
      const remote = await reach(agentOf(undefined, members));
      const credentials = { providerConfigId: 'p', definitionId: 'd', credentialRefs: {} };
      await remote.setModel({ model: 'big' });
      await Promise.all([remote.setCredentials(credentials), remote.setCredentials(credentials)]);
      expect(await remote.capabilities()).toMatchObject({ model: 'big', tools: ['bash'] });
      expect(members.setCredentials.mock.calls).toEqual([[credentials], [credentials]]);
      await expect(remote.setCwd('/b')).rejects.toThrow('cannot change its working directory');
      const { outcome, error } = (await eventsOf(remote.run('hi', { responseSchema: {} }))).at(-1);
      expect([outcome, error.message]).toEqual(['error', expect.stringContaining('does not take responseSchema')]);
    });
  });
}
