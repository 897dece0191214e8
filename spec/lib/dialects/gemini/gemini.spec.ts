import { describe } from 'vitest';
import { gemini } from '../../../../lib/dialects/index.js';
import { ControlRecord } from '../../../../lib/index.js';
import { itConforms } from '../../../support/properties.js';
import { itReads } from '../../../support/reading.js';

const chunk = (parts, finishReason?, usageMetadata?) => ({
  responseId: 'r',
  modelVersion: 'gemini',
  candidates: [{ content: { parts }, finishReason }],
  usageMetadata,
});
const say = (text, finishReason?) => chunk([{ text }], finishReason);
const call = (functionCall, more?) => chunk([{ functionCall, ...more }]);
const stop = chunk([], 'STOP');
const failure = new ControlRecord({ kind: 'unframed', text: '{\n"error": {"code": 503, "message": "Busy"}\n}' });

itReads(gemini, [
  [
    'reads to the end though every chunk has a finish reason',
    [say('Hel', 'STOP'), say('lo', 'STOP')],
    { parts: ['Hello'], outcomes: ['completed'] },
  ],
  ['is truncated without one', [say('Hel')], { text: 'Hel', outcome: 'truncated' }],
  [
    'reads the error that comes outside any event',
    [say('Hal', 'STOP'), failure],
    { text: 'Hal', outcomes: ['error'], error: { message: 'Busy', code: '503' } },
  ],
  [
    'decides the stop from the whole message',
    [call({ name: 'read' }), stop],
    { stop: 'tool-use', tools: [{ args: {} }] },
  ],
  [
    'keeps a stop for length though there are calls',
    [call({ name: 'read' }), chunk([], 'MAX_TOKENS')],
    { stop: 'length' },
  ],
  [
    'reads a blocked prompt as a refusal',
    [{ promptFeedback: { blockReason: 'SAFETY' } }],
    { outcome: 'completed', stop: 'refusal' },
  ],
  [
    'keeps a second attempt apart',
    [say('The ans'), { ...say('The answer', 'STOP'), responseId: 'again' }],
    { parts: ['The ans', 'The answer'] },
  ],
  [
    'keeps blank text, and puts text after a call in a part of its own',
    [say('a'), say(''), say(' b'), call({ name: 'f' }), say('c'), stop],
    { parts: ['a b', 'c'] },
  ],
  [
    'keeps a signature on a thought, a call and an empty last part',
    [
      chunk([{ text: 'Hm', thought: true, thoughtSignature: 'T' }]),
      call({ name: 'f' }, { thoughtSignature: 'C' }),
      chunk([{ text: '', thoughtSignature: 'E' }], 'STOP'),
    ],
    { reasoning: 'Hm', signatures: ['T', 'C', 'E'] },
  ],
  [
    'gives calls with no id one each, the same every time',
    [call({ name: 'f' }), call({ name: 'f' }), stop],
    { runnable: ['r-0', 'r-1'] },
  ],
  [
    'joins arguments that are streamed by path',
    [
      call({ name: 'f', willContinue: true }),
      call({ partialArgs: [{ jsonPath: '$.a[0].b', stringValue: 'x' }], willContinue: true }),
      call({ partialArgs: [{ jsonPath: '$.a[0].b', stringValue: 'y' }], willContinue: true }),
      stop,
    ],
    { tools: [{ args: { a: [{ b: 'xy' }] } }] },
  ],
  [
    'never offers such a call that was cut off',
    [
      call({ name: 'f', willContinue: true }),
      call({ partialArgs: [{ jsonPath: '$.a', stringValue: 'x' }], willContinue: true }),
    ],
    { outcome: 'truncated', runnable: [] },
  ],
  [
    'pairs code with its result',
    [chunk([{ executableCode: { code: '1/0' } }, { codeExecutionResult: { outcome: 'OUTCOME_FAILED' } }], 'STOP')],
    { tools: [{ name: 'code_execution', server: true, isError: true }] },
  ],
  [
    'takes the last counts, and adds thoughts',
    [
      chunk([], undefined, { promptTokenCount: 99 }),
      chunk([], 'STOP', { promptTokenCount: 10, candidatesTokenCount: 2, thoughtsTokenCount: 5 }),
    ],
    { usage: { input: 10, output: 7 } },
  ],
  [
    'passes over what is new',
    [chunk([{ novel: {} }, { text: 'Hi', thought: null }], 'NOVEL')],
    { text: 'Hi', outcome: 'completed' },
  ],
  ...['MALFORMED_FUNCTION_CALL', 'MALFORMED_RESPONSE', 'UNEXPECTED_TOOL_CALL', 'MISSING_THOUGHT_SIGNATURE'].map(
    (code) => [
      `fails at ${code}`,
      [
        say('On it'),
        { candidates: [{ finishReason: code, finishMessage: 'Why' }], usageMetadata: { promptTokenCount: 3 } },
      ],
      { text: 'On it', outcomes: ['error'], error: { message: 'Why', code }, usage: { input: 3 } },
    ],
  ),
  ['reads a stop for policy as a refusal', [chunk([], 'ESCALATION')], { outcome: 'completed', stop: 'refusal' }],
  [
    'keeps apart a continuation that its caller asked for',
    [
      {
        ...chunk([], undefined, { promptTokenCount: 3 }),
        candidates: [{ finishReason: 'CONTINUATION', continuationToken: 't' }],
      },
      { ...chunk([], 'STOP', { promptTokenCount: 4 }), responseId: 'next' },
    ],
    { outcomes: ['completed', 'completed'], usage: { input: 7 } },
  ],
]);

describe('conformance', () =>
  itConforms(gemini, {
    samples: [
      {
        events: [chunk([{ text: 'Hm', thought: true }]), say('Hel'), say('lo'), call({ name: 'f' }), stop],
        summary: { text: 'Hello' },
      },
    ],
  }));
