import * as sdk from '@agentclientprotocol/sdk';
import { lastValueFrom, takeWhile, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { call, progress, result, script } from '../../../../hosts/testing/index.js';
import { acp } from '../../../../lib/dialects/index.js';
import { readEvents } from '../../../../lib/index.js';
import { itReads, reading } from '../../../support/reading.js';
import { ofType, translated, viaJson } from '../../../support/run.js';

const rpc = (fields) => ({ jsonrpc: '2.0', ...fields });
const update = (sessionUpdate, fields, sessionId = 's') =>
  rpc({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } });
const say = (text, sessionId?, messageId?) =>
  update('agent_message_chunk', { content: { type: 'text', text }, messageId }, sessionId);
const announce = (toolCallId, more?) => update('tool_call', { toolCallId, title: 'Read', ...more });
const patch = (toolCallId, more) => update('tool_call_update', { toolCallId, ...more });
const output = (text) => ({ content: [{ type: 'content', content: { type: 'text', text } }] });
const end = (stopReason = 'end_turn', usage?, id = 1) => rpc({ id, result: { stopReason, usage } });
const failure = (code, id = 1) => rpc({ id, error: { code, message: 'Quota' } });
const options = [
  { optionId: 'y', name: 'Yes', kind: 'allow_once' },
  { optionId: 'n', name: 'No', kind: 'reject_once' },
];
const asking = rpc({
  id: 0,
  method: 'session/request_permission',
  params: { sessionId: 's', toolCall: { toolCallId: 'c', title: 'Pay', rawInput: { sum: 5 } }, options },
});
const answer = (optionId) => rpc({ id: 0, result: { outcome: { outcome: 'selected', optionId } } });
const prompt = (id, sessionId) =>
  rpc({ id, method: 'session/prompt', params: { sessionId, prompt: [{ type: 'text', text: 'Hi' }] } });
const counts = { inputTokens: 10, outputTokens: 7, cachedReadTokens: 4, thoughtTokens: 2 };

itReads(acp, [
  [
    'reads an error response as the ending',
    [say('Hal'), failure(-32000)],
    { text: 'Hal', outcomes: ['error'], error: { message: 'Quota', code: '-32000' } },
  ],
  [
    'but not one that cannot answer a prompt',
    [say('Hel'), failure(-32601, 7), say('lo'), end()],
    { parts: ['Hello'], outcomes: ['completed'] },
  ],
  [
    'does not let a second turn that is cut off pass for the first',
    [say('One'), end(), say('Tw')],
    { outcomes: ['completed', 'truncated'] },
  ],
  [
    'nor one that follows the late end of a call',
    [announce('c'), end(), patch('c', { status: 'completed' }), say('Tw')],
    { outcome: 'truncated', tools: [{ isError: false }] },
  ],
  [
    'never offers a call that has no arguments yet',
    [announce('c', { status: 'pending', rawInput: {} })],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'keeps a cancel through the updates that follow it',
    [announce('c', { status: 'in_progress' }), end('cancelled'), patch('c', { status: 'failed' })],
    { outcome: 'aborted', statuses: ['failed'] },
  ],
  [
    'and then reads the next turn for what it is',
    [end('cancelled'), say('Hi'), end('end_turn', undefined, 2)],
    { outcomes: ['aborted', 'completed'] },
  ],
  [
    'keeps a stop for length after a tool',
    [announce('c', { status: 'completed' }), end('max_tokens')],
    { outcome: 'completed', stop: 'length' },
  ],
  [
    'keeps blank chunks, and divides text at a call and at a new message',
    [say(''), say('a'), say(' b'), announce('c'), say('c'), say('d', 's', 'm2'), end()],
    { parts: ['a b', 'c', 'd'] },
  ],
  [
    'takes the last input and the first title',
    [
      announce('c', { status: 'pending', rawInput: {} }),
      patch('c', { rawInput: { a: 1 } }),
      patch('c', { title: 'Read a', status: 'in_progress', rawInput: { a: 2 } }),
      patch('c', { status: 'completed' }),
      end(),
    ],
    { tools: [{ name: 'Read', args: { a: 2 }, isError: false }] },
  ],
  [
    'keeps parallel calls apart, and a failure',
    [announce('a'), announce('b'), patch('b', { status: 'failed' }), patch('a', { status: 'completed' }), end()],
    {
      tools: [
        { id: 'a', isError: false },
        { id: 'b', isError: true },
      ],
    },
  ],
  [
    'gives a call whose id was used before another',
    [announce('c', { status: 'completed' }), announce('c', { status: 'failed' }), end()],
    {
      tools: [
        { id: 'c', isError: false },
        { id: 'c_2', isError: true },
      ],
    },
  ],
  [
    'makes a call of a request for permission, and never takes no answer for a yes',
    [asking, end('cancelled')],
    { tools: [{ name: 'Pay', args: { sum: 5 } }], verdicts: ['cancelled'] },
  ],
  [
    "reads the client's answer by the kind of its option",
    [prompt(1, 's'), asking, answer('n'), patch('c', { status: 'failed' }), end()],
    { verdicts: ['deny'], statuses: ['denied'] },
  ],
  [
    'adds only what is new in output that is replaced',
    [
      announce('c', { status: 'in_progress', ...output('a') }),
      patch('c', output('ab')),
      patch('c', { status: 'completed' }),
      end(),
    ],
    { progress: ['a', 'b'], statuses: ['succeeded'] },
  ],
  [
    'keeps a child session out of the text',
    [
      say('A'),
      update('subagent_update', { sessionId: 'child' }),
      say('x', 'child'),
      update('subagent_update', { sessionId: 'child', state: { state: 'idle' } }),
      say('B'),
      end(),
    ],
    { text: 'AB', subagentText: 'x', outcomes: ['completed'] },
  ],
  [
    'reads the result of a call that refers to a session',
    [announce('c'), patch('c', { status: 'completed', content: [{ type: 'session', sessionId: 'child' }] }), end()],
    { statuses: ['succeeded'], codes: [] },
  ],
  [
    'gives each of two sessions its own response',
    [prompt(1, 'a'), prompt(2, 'b'), say('A', 'a'), say('B', 'b'), failure(-32603, 1), end('end_turn', undefined, 2)],
    { parts: ['A', 'B'], outcomes: ['error', 'completed'] },
  ],
  [
    'adds the cache and the thoughts when the total shows them apart',
    [end('end_turn', { ...counts, totalTokens: 23 })],
    { usage: { input: 14, output: 9 } },
  ],
  ['and not when it does not', [end('end_turn', { ...counts, totalTokens: 17 })], { usage: { input: 10, output: 7 } }],
  [
    'passes over what is new',
    [
      rpc({ id: 0, result: { protocolVersion: 1 } }),
      update('novel', {}),
      update('usage_update', { used: 9, size: 99 }),
      say('Hi', 's', null),
      end(),
    ],
    { text: 'Hi', outcomes: ['completed'], usage: null },
  ],
]);

it('takes a stop reason that is new', () => expect(reading(acp, [end('novel')]).outcome).toBe('completed'));

describe('a child session', () => {
  const child = (fields) => update('subagent_update', { sessionId: 'child', ...fields });
  const idle = (more?) => child({ state: { state: 'idle', ...more } });
  const eventsOf = (type, log) => ofType(reading(acp, log).events, type);

  it('fails when it stops for an error', () => {
    const failing = idle({ stopReason: 'error', error: { code: -32000, message: 'Log in' } });
    expect(eventsOf('run.end', [child({}), say('x', 'child'), failing, end()])).toMatchObject([
      { outcome: 'error', error: { message: 'Log in', code: '-32000' } },
      { outcome: 'completed' },
    ]);
  });

  it('runs again only when it works again, under the title that it has by then', () => {
    const running = child({ state: { state: 'running' } });
    const log = [child({ title: 'one' }), idle(), child({ title: 'two' }), idle(), running, idle(), end()];
    expect(eventsOf('run.start', log).map(({ agent }) => agent)).toEqual([undefined, 'one', 'two']);
    expect(viaJson(translated(acp, acp, log))).toEqual(log);
  });

  it('is a child even when it is announced as idle', () => {
    const log = [say('A'), idle(), say('x', 'child'), end()];
    expect(reading(acp, log)).toMatchObject({ text: 'A', subagentText: 'x', outcomes: ['completed'] });
  });

  it('stays out of the text of a later turn', () => {
    const log = [
      say('A'),
      idle(),
      end(),
      say('B'),
      child({ title: 'one' }),
      say('x', 'child'),
      end('end_turn', undefined, 2),
    ];
    expect(reading(acp, log)).toMatchObject({ text: 'AB', subagentText: 'x', outcomes: ['completed', 'completed'] });
  });

  it("starts no turn by coming to rest after its parent's", () => {
    expect(reading(acp, [child({}), say('x', 'child'), end(), idle()]).outcomes).toEqual(['completed']);
  });
});

it('gives back a log of both sides, with a child session, as it was', () => {
  const child = update('subagent_update', { sessionId: 'child', title: 'scout' });
  const log = [
    prompt(1, 's'),
    say('A'),
    child,
    say('x', 'child'),
    asking,
    answer('y'),
    patch('c', { status: 'completed', ...output('ok') }),
    end(),
  ];
  expect(viaJson(translated(acp, acp, log))).toEqual(viaJson(log));
});

it('writes output that grows in a number of bytes that is linear', () => {
  const size = (count) =>
    JSON.stringify(script(acp, call('run'), ...Array.from({ length: count }, () => progress('0123456789')), result()))
      .length;
  expect(size(10_000) / size(1000)).toBeLessThan(11);
});

it("reads what the SDK's own agent writes", async () => {
  const [toAgent, toClient] = [new TransformStream(), new TransformStream()];
  const [forClient, forUs] = toClient.readable.tee();
  const records = lastValueFrom(
    readEvents(forUs).pipe(
      takeWhile((record) => !record.result, true),
      toArray(),
    ),
  );
  sdk
    .agent({ name: 'real' })
    .onRequest(sdk.methods.agent.session.prompt, async ({ client }) => {
      for (const { params } of [say('Hi'), announce('c', { status: 'completed' })])
        await client.notify(sdk.methods.client.session.update, params);
      return { stopReason: 'end_turn' };
    })
    .connect(sdk.ndJsonStream(toClient.writable, toAgent.readable));
  await sdk
    .client({ name: 'editor' })
    .onNotification(sdk.methods.client.session.update, () => {})
    .connectWith(sdk.ndJsonStream(toAgent.writable, forClient), (agent) =>
      agent.request(sdk.methods.agent.session.prompt, prompt(1, 's').params),
    );
  expect(reading(acp, await records)).toMatchObject({ text: 'Hi', statuses: ['succeeded'], outcomes: ['completed'] });
});
