import { lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { BusyError, createReactSession, createReactStrategy, defineTool, scriptedModel } from '../../../hosts/index.js';
import { assertEmits, assertRun, assertValid } from '../../../hosts/testing/index.js';
import { inbrowserSession, inbrowserStrategy } from '../../../lib/dialects/index.js';
import { toTranscript } from '../../../operators/index.js';
import { ofType } from '../../support/run.js';

const tool = (name, execute, more?) =>
  defineTool({ name, description: name, parameters: z.object({ city: z.string().optional() }), execute, ...more });
const weather = tool('weather', ({ city }) => `Rain in ${city}`);
const calling = (...names) => ({ calls: names.map((name) => ({ name, args: { city: 'Oslo' } })) });
const untilAborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve));

function sessionOf(replies, options?) {
  const model = scriptedModel(replies);
  const session = createReactSession({ model, tools: [weather], ...options });
  async function submit(prompt = 'Hi', signal?) {
    const events = [];
    for await (const event of session.submit(prompt, signal)) events.push(event);
    assertValid(events, inbrowserSession);
    return events;
  }
  return { model, session, submit };
}
const resultsIn = (events) => ofType(events, 'tool_finished').map(({ result }) => [result.ok, result.summary]);

describe('the loop', () => {
  it('calls the model, runs its tool, and calls the model again', () =>
    assertEmits(
      sessionOf([{ think: 'Hm', ...calling('weather') }, 'Wet.']).session.submit('Rain?'),
      'turn_started thinking tool_started:weather tool_finished:"Rain in Oslo" turn_completed "Wet." turn_completed completed |',
    ));

  it('is an Agent too', () =>
    assertRun(
      sessionOf([calling('weather'), 'Wet.']).session.run('Rain?'),
      'user:"Rain?" call:weather ... "Wet." ... |',
    ));

  it('shows the model its tools as JSON Schema, and its system prompt', async () => {
    const { model, submit } = sessionOf(['Hello'], { systemPrompt: 'Be brief.', temperature: 0 });
    await submit();
    expect(model.requests).toMatchObject([
      {
        temperature: 0,
        toolUseEnabled: true,
        messages: [
          { role: 'system', text: 'Be brief.' },
          { role: 'user', text: 'Hi' },
        ],
        tools: [{ function: { name: 'weather', parameters: { properties: { city: { type: 'string' } } } } }],
      },
    ]);
  });

  it('carries the history back, with each signature on its call', async () => {
    const signed = { calls: [{ name: 'weather', id: 'c', args: { city: 'Oslo' }, signature: 'c2ln' }] };
    const { model, submit } = sessionOf([signed, 'Wet.', 'Bye.']);
    await submit('Rain?');
    await submit('Thanks');
    expect(model.requests.at(-1).messages).toEqual([
      { role: 'user', text: 'Rain?' },
      { role: 'assistant', text: '', toolCalls: signed.calls },
      { role: 'tool', toolCallId: 'c', name: 'weather', resultJson: '{"ok":true,"summary":"Rain in Oslo"}' },
      { role: 'assistant', text: 'Wet.' },
      { role: 'user', text: 'Thanks' },
    ]);
  });

  it('takes a transcript for its history', async () => {
    const first = sessionOf([calling('weather'), 'Wet.']).session;
    const history = await lastValueFrom(first.run('Rain?').pipe(toTranscript()));
    expect(sessionOf([], { history }).session.history).toEqual(first.history);
  });

  it('fails at the step limit', async () => {
    const { model, submit } = sessionOf(() => calling('weather'), { maxSteps: 3 });
    expect((await submit()).at(-1)).toMatchObject({ kind: 'error', code: 'step-limit' });
    expect(model.requests).toHaveLength(3);
  });

  it.each([
    ['reports an error', { say: 'I', error: 'Quota' }, 'Quota'],
    ['throws', () => Promise.reject(new Error('Offline')), 'Offline'],
    [
      'stops with no usage',
      [{ kind: 'tool_call', id: 'c', name: 'weather', args: {} }],
      'The stream ended before the run did.',
    ],
  ])('fails when the model %s, and runs no tool', async (_, reply, message) => {
    const events = await sessionOf([reply]).submit();
    expect(events.at(-1)).toMatchObject({ kind: 'error', message });
    expect(resultsIn(events)).toEqual([]);
  });

  it('refuses a prompt during another', async () => {
    const { session } = sessionOf([{ hang: true }]);
    const first = session.observe('One').subscribe();
    await expect(lastValueFrom(session.observe('Two'))).rejects.toBeInstanceOf(BusyError);
    first.unsubscribe();
  });

  it('runs as a strategy, which keeps nothing', async () => {
    const model = scriptedModel([calling('weather'), 'Wet.', 'Hello']);
    const strategy = createReactStrategy({ model, tools: [weather] });
    for (const prompt of ['Rain?', 'Hi']) {
      assertValid(await lastValueFrom(strategy.observe({ prompt }).pipe(toArray())), inbrowserStrategy);
    }
    expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 1]);
  });
});

describe('a tool', () => {
  it.each([
    ['throws', { name: 'crash' }, 'Tool crash threw: Boom'],
    ['does not exist', { name: 'nothing' }, 'Unknown tool: nothing'],
    ['gets arguments of the wrong type', { name: 'crash', args: { city: 7 } }, expect.stringMatching(/not run.*city/)],
    ['gets arguments that were not JSON', { name: 'crash', args: { _raw: '{' } }, expect.stringContaining('not JSON')],
  ])('that %s is a failed result, and the run goes on', async (_, call, summary) => {
    const crash = tool('crash', () => Promise.reject(new Error('Boom')));
    const events = await sessionOf([{ calls: [call] }, 'Sorry.'], { tools: [crash] }).submit();
    expect(resultsIn(events)).toEqual([[false, summary]]);
    expect(events.at(-1).kind).toBe('completed');
  });

  it.each([
    [true, ['slow starts', 'fast starts', 'fast ends', 'slow ends']],
    [false, ['slow starts', 'slow ends', 'fast starts', 'fast ends']],
  ])('with parallelSafe %s runs as %j, and is reported in the order of the calls', async (parallelSafe, expected) => {
    const log = [];
    const tools = Object.entries({ slow: 20, fast: 1 }).map(([name, ms]) => {
      const execute = async () => {
        log.push(`${name} starts`);
        await new Promise((resolve) => setTimeout(resolve, ms));
        log.push(`${name} ends`);
        return name;
      };
      return tool(name, execute, { parallelSafe });
    });
    const events = await sessionOf([calling('slow', 'fast'), 'Done.'], { tools }).submit();
    expect(log).toEqual(expected);
    expect(resultsIn(events).map(([, summary]) => summary)).toEqual(['slow', 'fast']);
  });

  it('patches the workspace, which the next tool sees', async () => {
    const tools = [
      tool('write', () => ({ ok: true, workspacePatch: { code: 'x = 1' } })),
      tool('read', (_, { workspace }) => workspace.code),
    ];
    const { session, submit } = sessionOf([calling('write', 'read'), 'Done.'], { tools });
    const events = await submit();
    expect(events.slice(3, 6).map(({ kind }) => kind)).toEqual(['tool_finished', 'workspace_changed', 'tool_finished']);
    expect([resultsIn(events)[1][1], session.workspace.code]).toEqual(['x = 1', 'x = 1']);
  });

  it.each([
    ['is allowed', () => ({ verdict: 'allow' }), ['Oslo']],
    ['is allowed with an edit', () => ({ verdict: 'allow', args: { city: 'Rome' } }), ['Rome']],
    ['is allowed with an edit that does not fit', () => ({ verdict: 'allow', args: { city: 7 } }), []],
    ['is denied', () => ({ verdict: 'deny' }), []],
    ['has no approver', undefined, []],
  ])('that needs approval and %s runs with %j', async (_, approve, cities) => {
    const ran = [];
    const tools = [tool('book', ({ city }) => ran.push(city), { needsApproval: true })];
    const { session, submit } = sessionOf([calling('book'), 'Done.', calling('book'), 'Done.'], { tools, approve });
    await submit();
    assertValid(await lastValueFrom(session.run('Again').pipe(toArray())));
    expect(ran).toEqual([...cities, ...cities]);
  });

  it('is asked about together with the other gated calls of its step', async () => {
    const tools = [tool('book', () => 'ok', { needsApproval: true }), weather];
    const approve = vi.fn(() => vi.waitUntil(() => approve.mock.calls.length === 2).then(() => ({ verdict: 'allow' })));
    const { session } = sessionOf([calling('book', 'weather', 'book'), 'Done.'], { tools });
    const events = await lastValueFrom(session.run('Go', { approve }).pipe(toArray()));
    expect(ofType(events, 'tool.result').map(({ status }) => status)).toEqual(Array(3).fill('succeeded'));
  });

  it('is asked about with 50 others, and Node has nothing to warn of', async () => {
    const warn = vi.spyOn(process, 'emitWarning');
    const tools = [tool('book', () => 'ok', { needsApproval: true })];
    const approve = async () => ({ verdict: 'allow' });
    const { submit } = sessionOf([calling(...Array(51).fill('book')), 'Done.'], { tools, approve });
    expect(resultsIn(await submit())).toEqual(Array(51).fill([true, 'ok']));
    expect(warn).not.toHaveBeenCalled();
  });

  it.each([
    [{ message: 'No seats' }, 'No seats'],
    [Object.create(null), 'An error with no message.'],
  ])('that throws %j fails, and the run goes on', async (thrown, message) => {
    const { submit } = sessionOf([calling('book'), 'Done.'], { tools: [tool('book', () => Promise.reject(thrown))] });
    const events = await submit();
    expect([resultsIn(events), events.at(-1).kind]).toEqual([[[false, `Tool book threw: ${message}`]], 'completed']);
  });
});

describe('a cancel', () => {
  it('is never reported as completed, though the model goes silent as if it had finished', async () => {
    const { model, session, submit } = sessionOf([{ say: 'Hal', hang: true }, 'Hello']);
    const events = submit();
    await vi.waitUntil(() => model.requests.length === 1);
    session.cancel();
    expect((await events).at(-1)).toMatchObject({ kind: 'error', message: 'aborted' });
    expect((await submit()).at(-1).kind).toBe('completed');
  });

  it('reaches a running tool, skips the next, and leaves every call with a result in the history', async () => {
    const controller = new AbortController();
    const second = vi.fn();
    const sleep = tool('sleep', (_, { signal }) => {
      const aborted = untilAborted(signal);
      controller.abort();
      return aborted;
    });
    const { session, submit } = sessionOf([calling('sleep', 'second')], { tools: [sleep, tool('second', second)] });
    expect((await submit('Go', controller.signal)).at(-1)).toMatchObject({ message: 'aborted' });
    expect(second).not.toHaveBeenCalled();
    expect(session.history.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'tool']);
  });
});

describe('reflexion', () => {
  const [good, bad] = ['{"ok": true}', 'I think {so}: ```json\n{"ok": false, "feedback": "Say why."}\n```'];
  const critiques = (events) =>
    ofType(events, 'strategy_event').map(({ name, data }) => [name, data.verdict, data.feedback]);

  it.each([
    [['A', good], [['ok', undefined]], 'A'],
    [
      ['A', bad, 'B', good],
      [
        ['retry', 'Say why.'],
        ['ok', undefined],
      ],
      'AB',
    ],
    [
      ['A', bad, 'B', bad],
      [
        ['retry', 'Say why.'],
        ['exhausted', 'Say why.'],
      ],
      'AB',
    ],
    [['A', 'no verdict'], [['ok', undefined]], 'A'],
  ])('over %j gives %j', async (replies, verdicts, text) => {
    const events = await sessionOf(replies, { reflexion: true }).submit();
    expect(critiques(events)).toEqual(verdicts.map((verdict) => ['reflexion_critique', ...verdict]));
    expect(
      ofType(events, 'text')
        .map(({ chunk }) => chunk)
        .join(''),
    ).toBe(text);
    expect(events.at(-1).kind).toBe('completed');
  });

  it("gives the feedback to the model, and counts the critic's tokens", async () => {
    const spending = (say) => ({ say, usage: { promptTokens: 10, outputTokens: 1 } });
    const { model, submit } = sessionOf(['A', bad, 'B', good].map(spending), { reflexion: true });
    const events = await submit();
    expect(model.requests[2].messages.at(-1).text).toContain('Say why.');
    expect(ofType(events, 'turn_completed').map(({ metrics }) => metrics.tokensIn)).toEqual([20, 20]);
  });
});
