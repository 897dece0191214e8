import { filter, lastValueFrom } from 'rxjs';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { createReactSession, defineTool, scriptedModel, wrapMutating } from '../../../hosts/index.js';
import { matchesMutation, mutationEventSchema, mutationLine, readMutations } from '../../../lib/index.js';
import { collect } from '../../support/run.js';

async function logOf(execute, options?) {
  const events = [];
  const tool = defineTool({ name: 'setDoc', description: '', parameters: z.object({ path: z.string() }), execute });
  const wrapped = wrapMutating(tool, {
    log: (event) => events.push(event),
    sessionId: 's1',
    target: ({ path }) => ({ kind: 'doc', path }),
    snapshot: () => ({ at: new Date(0), bytes: Uint8Array.of(1, 2), count: 10n }),
    now: () => Date.UTC(2027, 0, 2),
    ...options,
  });
  const context = { signal: new AbortController().signal, callId: 'c' };
  const result = await wrapped.execute({ path: 'users/a' }, context).catch((error) => error);
  for (const event of events) mutationEventSchema.parse(event);
  return { events, result };
}

describe('wrapMutating', () => {
  it('logs a plan and then a commit, which can be reversed', async () => {
    const reverseOp = ({ path }) => ({ tool: 'deleteDoc', args: { path } });
    const { events, result } = await logOf(() => ({ ok: true, summary: 'Saved', data: { v: 2 } }), { reverseOp });
    expect(result).toMatchObject({ ok: true, summary: 'Saved' });
    expect(events).toMatchObject([
      { phase: 'plan', tool: 'setDoc', agent: 'host', ts: '2027-01-02T00:00:00.000Z', target: { path: 'users/a' } },
      {
        phase: 'commit',
        after: { v: 2 },
        reversible: true,
        reverseOp: { tool: 'deleteDoc' },
        metadata: { planEventId: events[0].id },
      },
    ]);
    expect(events[0].id < events[1].id).toBe(true);
  });

  it('keeps the need for approval of a tool that is an instance of a class', async () => {
    class Remove {
      name = 'remove';
      parameters = z.object({ path: z.string() });
      removed = [];
      #guarded = 'notes.txt';
      get description() {
        return 'Removes a file';
      }
      needsApproval({ path }) {
        return path === this.#guarded;
      }
      execute({ path }) {
        this.removed.push(path);
      }
    }
    const tool = new Remove();
    const wrapped = wrapMutating(tool, { log() {}, sessionId: 's1', target: ({ path }) => ({ kind: 'doc', path }) });
    const calls = ['notes.txt', 'old.txt'].map((path) => ({ name: 'remove', args: { path } }));
    await lastValueFrom(createReactSession({ model: scriptedModel([{ calls }, 'Done.']), tools: [wrapped] }).run('Go'));
    expect([tool.removed, wrapped.description]).toEqual([['old.txt'], 'Removes a file']);
  });

  it('logs a rollback when the tool throws', async () => {
    const { events, result } = await logOf(() => Promise.reject(new Error('Denied')));
    expect(result.message).toBe('Denied');
    expect(events).toMatchObject([
      { phase: 'plan' },
      { phase: 'rollback', metadata: { originalEventId: events[0].id } },
    ]);
  });

  it('does not run a tool whose plan cannot be logged, and says so when its commit cannot', async () => {
    let runs = 0;
    const failingAt = (phase) => ({ log: (event) => event.phase === phase && Promise.reject(new Error('Disk full')) });
    expect((await logOf(() => runs++, failingAt('plan'))).result.message).toBe('Disk full');
    expect(runs).toBe(0);
    expect((await logOf(() => runs++, failingAt('commit'))).result.message).toMatch(/it ran.*Disk full/);
  });
});

describe('a log', () => {
  it('gives back what was written, dates, bytes and big integers included', async () => {
    const { events } = await logOf(() => 'Saved');
    const read = collect(readMutations(events.map(mutationLine).join('')));
    expect(read).toEqual(events);
    expect(read[0].before).toEqual({ at: new Date(0), bytes: Uint8Array.of(1, 2), count: 10n });
  });

  it('skips and reports a line that is not an event, and keeps the rest', async () => {
    const [plan, commit] = (await logOf(() => 'Saved')).events.map(mutationLine);
    const problems = [];
    const text = `\ufeff${plan}{"id":"x"}\r\n${commit.slice(0, 30)}\n${commit}${commit.slice(0, 9)}`;
    const read = collect(readMutations(text, { onDiagnostic: ({ index }) => problems.push(index) }));
    expect(read.map(({ phase }) => phase)).toEqual(['plan', 'commit']);
    expect(problems).toEqual([1, 2, 4]);
  });

  const event = (id, fields) => ({
    id,
    ts: '2027-01-02T00:00:00.000Z',
    sessionId: 's1',
    tool: 'setDoc',
    phase: 'commit',
    target: { kind: 'doc', path: 'a' },
    reversible: false,
    ...fields,
  });
  const log = [
    event('a', { phase: 'plan', ts: '2026-12-31T00:00:00.000Z' }),
    event('b', { tool: 'deploy', target: { kind: 'rules', path: 'r' } }),
    event('c', { sessionId: 's2', agent: 'planner', metadata: { type: 'migrate_applied' } }),
  ]
    .map(mutationLine)
    .join('');

  it.each([
    [{}, 'abc'],
    [{ phase: 'commit' }, 'bc'],
    [{ id: 'b' }, 'b'],
    [{ tool: 'setDoc', sessionId: 's1' }, 'a'],
    [{ agent: 'host' }, 'ab'],
    [{ targetKind: 'rules' }, 'b'],
    [{ since: '2027' }, 'bc'],
    [{ until: new Date('2027-01-02') }, 'a'],
    [{ includeBookkeeping: false }, 'ab'],
  ])('filtered by %j has %s', (wanted, ids) => {
    expect(
      collect(readMutations(log).pipe(filter(matchesMutation(wanted))))
        .map(({ id }) => id)
        .join(''),
    ).toBe(ids);
  });

  it.each([{ phase: 'commited' }, { session: 's1' }])('refuses the filter %j', (wanted) => {
    expect(() => matchesMutation(wanted)).toThrow(TypeError);
  });
});
