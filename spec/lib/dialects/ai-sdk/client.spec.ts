// What the dialect takes for granted about the AI SDK's client.
import {
  convertToModelMessages,
  readUIMessageStream,
  simulateReadableStream,
  uiMessageChunkSchema,
  validateUIMessages,
} from 'ai';
import { describe, expect, it } from 'vitest';
import { abort, ask, call, decide, emit, result, script } from '../../../../hosts/testing/index.js';
import { aiSdk } from '../../../../lib/dialects/index.js';
import { aiSdkClient } from '../../../support/clients.js';
import { reading } from '../../../support/reading.js';
import { translated, violations } from '../../../support/run.js';

const response = (...chunks) => [{ type: 'start' }, { type: 'start-step' }, ...chunks, { type: 'finish' }];
const made = { type: 'tool-input-available', toolCallId: 'c', toolName: 'read', input: {} };
const asking = (approvalId, more?) => ({ type: 'tool-approval-request', toolCallId: 'c', approvalId, ...more });
const answer = (approvalId, more?) => ({ type: 'tool-approval-response', approvalId, approved: true, ...more });
const providerMetadata = { acme: { cache: true } };

it.each([
  ['a custom part of any kind', [{ type: 'custom', kind: 'plain' }]],
  [
    'the signature of an approval, and what else a server checks it by',
    [
      made,
      asking('a', { signature: 'S', isAutomatic: true, inputSchemaInput: { a: 1 }, approvalDescriptor: 'd' }),
      answer('a', { providerExecuted: true, providerMetadata }),
    ],
  ],
  ['the late calls of a step', [made, { type: 'finish-step', lateToolCallIds: ['c'] }]],
  [
    'the names and metadata in a steering message',
    [
      {
        type: 'steering-message',
        id: 'm',
        parts: [
          { type: 'text', text: 'See', providerMetadata },
          { type: 'file', mediaType: 'image/png', url: 'data:image/png;base64,AA==', filename: 'a.png' },
        ],
      },
    ],
  ],
])('passes on %s, as the client takes it', async (_, given) => {
  const chunks = response(...given);
  for (const chunk of chunks) expect(await uiMessageChunkSchema().validate(chunk)).toMatchObject({ success: true });
  expect([...translated(aiSdk, aiSdk, chunks)]).toEqual(chunks);
});

it.each([
  ['the latest request', false, [made, asking('a'), asking('b'), answer('b')]],
  ['a request that another has replaced', true, [made, asking('a'), asking('b'), answer('a')]],
  ['a request in a step that was reset', true, [made, asking('a'), { type: 'reset-step' }, answer('a')]],
])('agrees with the client on an answer to %s', async (_, isRefused, given) => {
  const chunks = response(...given);
  const errors = [];
  const stream = simulateReadableStream({ chunks });
  await readUIMessageStream({ stream, onError: (error) => errors.push(error) }).pipeTo(new WritableStream());
  expect([errors.length > 0, violations(aiSdk, chunks).length > 0]).toEqual([isRefused, isRefused]);
});

describe.each(['failed', 'cancelled'])('a call that is %s with no yes to its approval', (status) => {
  const decided = (verdict) => emit({ type: 'approval.decision', id: 'approval-1', call: 'call-1', verdict });
  it.each([
    ['unanswered', [], 'cancelled'],
    ['cancelled', [decided('cancelled')], 'cancelled'],
    ['refused', [decided('deny')], 'deny'],
  ])('leaves a history that the SDK accepts, when that was %s', async (_, moves, verdict) => {
    const chunks = script(aiSdk, call('rm'), ask(), ...moves, result('Stopped', { status }));
    const { messages } = await aiSdkClient(aiSdk, chunks);
    const history = await convertToModelMessages(await validateUIMessages({ messages }));
    expect(history.at(-1).content.at(-1)).toMatchObject({ type: 'tool-result', output: { type: 'error-text' } });
    expect(reading(aiSdk, chunks)).toMatchObject({ statuses: [status], verdicts: [verdict], codes: [] });
  });
});

it("does not take one call's answer for the repeat of another's cancel", () => {
  const cancel = emit({ type: 'approval.decision', id: 'approval-1', call: 'call-1', verdict: 'cancelled' });
  const chunks = script(aiSdk, call('a'), ask(), call('b'), ask({ of: 'b' }), cancel, decide('allow'));
  expect(reading(aiSdk, chunks).verdicts).toEqual(['cancelled', 'allow']);
});

it('writes an answer only to the latest of two requests about one call', async () => {
  const about = (type, id, verdict?) => emit({ type: `approval.${type}`, id, call: 'call-1', verdict });
  const moves = [
    about('request', 'a'),
    about('request', 'b'),
    about('decision', 'a', 'allow'),
    about('decision', 'b', 'deny'),
  ];
  const chunks = script(aiSdk, call('rm'), ...moves);
  expect((await aiSdkClient(aiSdk, chunks)).parts.at(-1).approval).toEqual({ id: 'b', approved: false });
  expect(reading(aiSdk, chunks).verdicts).toEqual(['allow', 'deny']);
});

it('reads the finish that follows an abort as part of it', () => {
  const chunks = script(aiSdk, call('rm'), ask(), decide('allow'), abort());
  expect(chunks.slice(-2)).toEqual([{ type: 'abort' }, { type: 'finish', finishReason: 'interrupted' }]);
  expect(reading(aiSdk, chunks)).toMatchObject({ outcomes: ['aborted'], codes: [] });
});

it.each(['{"__proto__":1}', '{"constructor":{"prototype":1}}'])(
  'is refused by the client for arguments like %s',
  (args) =>
    expect(aiSdkClient(aiSdk, script(aiSdk, call('read', JSON.parse(args))))).rejects.toThrow(/errors other than/),
);
