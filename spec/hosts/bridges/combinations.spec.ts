import { describe, expect, it, vi } from 'vitest';
import { deferred } from '../../../hosts/bridges/live/outlet.js';
import { assertValid } from '../../../hosts/testing/index.js';
import { combinations, hosts, sources } from './support/ends.js';
import { allow, createWorld, deny, never } from './support/world.js';

const args = { path: 'notes.txt' };

describe.each(combinations)('a %s agent under a %s host', (sourceName, hostName) => {
  function connect(approve?) {
    const world = createWorld();
    const source = sources[sourceName](world);
    const host = hosts[hostName](source.agent, approve);
    /** Whatever happens, the host's events obey their dialect and the source is released. */
    async function prompt(text) {
      const seen = await host.prompt(text);
      assertValid(seen.events, host.dialect);
      await vi.waitFor(() => expect(source.held()).toBe(0), { interval: 1 });
      return seen;
    }
    return { world, prompt, cancel: host.cancel };
  }

  it('carries reasoning and text', async () => {
    expect(await connect().prompt('chat')).toMatchObject({
      reasoning: 'A greeting, so greet back.',
      text: 'Hello there! How can I help you today? 👋',
      outcome: 'completed',
    });
  });

  it('carries a tool call and its result', async () => {
    const { world, prompt } = connect();
    expect(await prompt('list')).toMatchObject({
      text: 'Looking. Found it.',
      calls: [['ls', args]],
      results: [[true, 'ls notes.txt: ok']],
      outcome: 'completed',
    });
    expect(world.ran).toEqual([['ls', args]]);
  });

  it('carries a tool that fails, and goes on', async () => {
    expect(await connect().prompt('break')).toMatchObject({ results: [[false, 'no such file']], outcome: 'completed' });
  });

  it('carries a failure with the text before it, and then a second prompt', async () => {
    const { prompt } = connect();
    expect(await prompt('fail')).toMatchObject({ text: 'I was about to', outcome: 'error: quota exceeded' });
    expect(await prompt('list')).toMatchObject({ text: 'Looking. Found it.', outcome: 'completed' });
    expect(await prompt('list')).toMatchObject({ calls: [['ls', args]], results: [[true, 'ls notes.txt: ok']] });
  });

  it.each([
    ['the model', 'stall', 'Working. '],
    ['a tool', 'wait', ''],
  ])('takes a cancel to %s, and then a second prompt', async (_, script, text) => {
    const { world, prompt, cancel } = connect();
    const cancelled = prompt(script);
    await world.blocked;
    cancel();
    expect(await cancelled).toMatchObject({ text, outcome: 'aborted' });
    expect(world.aborts).toBe(1);
    expect(await prompt('chat')).toMatchObject({ outcome: 'completed' });
  });

  // An inbrowser session has no hook through which a host could approve a call.
  if (sourceName === 'inbrowser') return;

  it('runs a tool once it is allowed', async () => {
    const approve = vi.fn(() => {
      expect(world.ran).toEqual([]);
      return allow();
    });
    const { world, prompt } = connect(approve);
    expect(await prompt('remove')).toMatchObject({ results: [[true, 'rm notes.txt: ok']], outcome: 'completed' });
    expect(approve.mock.calls).toMatchObject([[{ name: 'rm', args }]]);
    expect(world.ran).toEqual([['rm', args]]);
  });

  it.each([
    ['is denied', deny, 'Not that one.'],
    ['has no approver', undefined, expect.any(String)],
    ['has an approver that throws', () => Promise.reject(new Error('offline')), expect.any(String)],
  ])('never runs a tool that %s', async (_, approve, reason) => {
    const { world, prompt } = connect(approve);
    // On a bus, as in makaio, a request that nobody answers also ends the turn.
    const ending =
      hostName === 'bus' && approve !== deny ? { outcome: 'aborted' } : { text: 'Finished.', outcome: 'completed' };
    expect(await prompt('remove')).toMatchObject({ results: [[false, reason]], ...ending });
    expect(world.ran).toEqual([]);
  });

  it('runs edited arguments or nothing, never the original ones', async () => {
    const edited = { path: 'scratch.txt' };
    const { world, prompt } = connect(() => ({ verdict: 'allow', args: edited }));
    expect(await prompt('remove')).toMatchObject({ outcome: 'completed' });
    expect(world.ran).toEqual(sourceName === 'arcturn' ? [] : [['rm', edited]]);
  });

  it('ends the run at a denial that asks for it', async () => {
    const { world, prompt } = connect(() => ({ verdict: 'deny', abort: true }));
    expect(await prompt('remove')).toMatchObject({ text: '', outcome: 'aborted' });
    expect(world.ran).toEqual([]);
  });

  it('withdraws an open request on a cancel', async () => {
    const asked = deferred();
    const approve = vi.fn(() => {
      asked.resolve();
      return never();
    });
    const { world, prompt, cancel } = connect(approve);
    const cancelled = prompt('remove');
    await asked.done;
    cancel();
    expect(await cancelled).toMatchObject({ outcome: 'aborted' });
    expect([world.ran, approve.mock.calls[0][0].signal.aborted]).toEqual([[], true]);
  });
});
