import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  abort,
  call,
  callInput,
  emit,
  fail,
  progress,
  result,
  say,
  script,
  subagent,
  think,
  user,
} from '../../hosts/testing/index.js';
import { redact } from '../../operators/index.js';
import { seeded } from '../support/arbitraries.js';
import { itHasManners, itIsPictured, itKeepsRunsWellFormed, through } from '../support/operators.js';
import { decoded, encoded, summaryOfRuns, violations, writable } from '../support/run.js';

const secret = 'sk-9f"é/\n😀z';
const key = { pattern: /\bkey-\d{4}\b/, maxLength: 8 };
const hidden = (moves, secrets = [secret, key], options?) => through(script(...moves), redact(secrets, options));
const deltas = (events) => events.flatMap(({ type, text }) => (/\.(delta|progress)$/.test(type) ? text : []));
const inPieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));

itIsPictured("redact(['sk-123'])", 'replaces a secret that is split across deltas', ({ play, expectRun }) => {
  const source = play('-"Use s"-"k-1"-"23 now"         -|');
  const expected = '   -"Use " --    -"[REDACTED] now"-|';
  expectRun(source.pipe(redact(['sk-123']))).toBe(expected);
});

describe('text', () => {
  it.each([
    [
      ['a s', 'ea'],
      ['a ', 'sea'],
    ],
    [
      ['ke', 'en key-12', '34', ' on'],
      ['keen ', '[REDACTED] on'],
    ],
    [['a key-1234'], ['a ', '[REDACTED]']],
    [['monkey-1234 key-12345 '], ['monkey-1234 key-12345 ']],
    [['ends in sk-9'], ['ends in ', 'sk-9']],
  ])('holds back only what could become a secret: %j', (pieces, expected) => {
    expect(deltas(hidden([say(...pieces)]))).toEqual(expected);
  });

  it('gives the same however it is split', () => {
    const secrets = ['abab', 'bc', { pattern: /x\d+|yy/i, maxLength: 9 }];
    const text = fc.array(fc.constantFrom('a', 'b', 'ab', 'c', 'X1 ', 'yy ', ' '), {
      minLength: 1,
      maxLength: 30,
      size: 'max',
    });
    fc.assert(
      fc.property(text, fc.integer({ min: 1, max: 5 }), (words, size) => {
        const whole = deltas(hidden([say(words.join(''))], secrets, { replacement: '#' })).join('');
        expect(whole).not.toMatch(/abab|bc|X|yy/);
        expect(deltas(hidden([say(...inPieces(words.join(''), size))], secrets, { replacement: '#' })).join('')).toBe(
          whole,
        );
      }),
      seeded(500),
    );
  });

  it('leaves nothing of secrets that overlap', () => {
    expect(deltas(hidden([say('<abcd>')], ['abc', 'bcd']))).toEqual(['<[REDACTED]>']);
  });

  it('does not let two parts spell a secret between them', () => {
    const events = hidden([say('a tok'), emit({ type: 'text.end', id: 'part-1' }), say('en b')], ['token']);
    expect(summaryOfRuns(events).text).toBe('a tok[REDACTED] b');
  });
});

describe('a pattern', () => {
  const said = (moves, pattern, maxLength) => summaryOfRuns(hidden(moves, [{ pattern, maxLength }])).text;
  const endPart = emit({ type: 'text.end', id: 'part-1' });

  it.each([
    ['part', [endPart]],
    ['step', [call('read'), result('ok')]],
  ])('is found at the start of a %s, whatever the one before ended with', (_, between) => {
    for (const pattern of [/\bkey-\d+/, /^key-\d+/, /(?<!\w)key-\d+/]) {
      expect(said([say('Here'), ...between, say('ke', 'y-1234 ok')], pattern, 8)).toBe('Here[REDACTED] ok');
    }
  });

  it('does not run on into the next response', () => {
    expect(said([say('It is sk-abc'), call('save'), result('ok'), say('Saved.')], /sk-\w+/, 40)).toBe(
      'It is [REDACTED]Saved.',
    );
  });

  it('runs on into the response that goes on from a token limit', () => {
    const limit = [endPart, emit({ type: 'response.end', stop: 'length' })];
    expect(said([say('It is sk-abc'), ...limit, say('def.')], /sk-\w+/, 40)).toBe('It is [REDACTED].');
  });

  it.each([
    [/(?<=Your one-time code is )\d{6}/, 6, 'Your one-time code is 123456.', 'Your one-time code is [REDACTED].'],
    [/\d{6}(?= is your code)/, 6, '123456 is your code.', '[REDACTED] is your code.'],
    [/\d{4}/, 4, '12345678 and 12345 more', '[REDACTED][REDACTED] and [REDACTED]5 more'],
    [/\*\w+\*/, 6, '*ab*cd*ef* and more', '[REDACTED]cd[REDACTED] and more'],
  ])('matches as it does in the whole text, however that is split: %s', (pattern, maxLength, text, expected) => {
    for (let at = 1; at < text.length; at++) {
      expect(said([say(text.slice(0, at), text.slice(at))], pattern, maxLength)).toBe(expected);
      expect(said([say(...inPieces(text, at))], pattern, maxLength)).toBe(expected);
    }
  });

  it('matches a number in streamed arguments as a text of its own', () => {
    const events = hidden(
      [callInput('run', '{"pin":47', '11,"n":47110}'), call('run')],
      [{ pattern: /^\d{4}$/, maxLength: 4 }],
    );
    expect(deltas(events).join('')).toBe('{"pin":"[REDACTED]","n":47110}');
  });

  it('leaves streamed arguments as JSON when it matches a part of a number', () => {
    const text = '{"a":-14711.5,"b":[47114711,12,true],"c":4711}';
    for (let size = 1; size < text.length; size++) {
      const events = hidden(
        [callInput('run', ...inPieces(text, size)), call('run')],
        [{ pattern: /4711/, maxLength: 4 }],
      );
      expect(JSON.parse(deltas(events).join(''))).toEqual(summaryOfRuns(events).tools[0].args);
      expect(JSON.stringify(events)).not.toContain('4711');
    }
  });
});

describe('streamed arguments', () => {
  const escapedWhole = secret
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
  const spellings = [
    JSON.stringify(secret).slice(1, -1),
    escapedWhole,
    JSON.stringify(secret).slice(1, -1).replace('/', '\\/'),
  ];

  it.each(spellings)('stay JSON without the secret, spelled %s and split anywhere', (spelled) => {
    const text = `{"a\\u0062":"\\t${spelled}\\u00e9","pin":4711,"${spelled}":["key-1234"]}`;
    for (let size = 1; size < 12; size++) {
      const events = hidden([callInput('run', ...inPieces(text, size)), call('run')], [secret, key, '4711']);
      const expected = '{"a\\u0062":"\\t[REDACTED]\\u00e9","pin":"[REDACTED]","[REDACTED]":["[REDACTED]"]}';
      expect(deltas(events).join('')).toBe(expected);
      expect(summaryOfRuns(events).tools[0].args).toEqual(JSON.parse(expected));
    }
  });

  it('are not broken by a pattern that would run past the end of a string', () => {
    const events = hidden(
      [callInput('run', '{"a":"pw=x","b":1}'), call('run')],
      [{ pattern: /pw=\S+/, maxLength: 40 }],
    );
    expect(deltas(events).join('')).toBe('{"a":"[REDACTED]","b":1}');
  });

  it('lose the secret when they are not JSON, or are cut off', () => {
    const malformed = hidden([callInput('run', '{"re":"\\d to', 'k\\u0065n"}'), call('run')], ['token']);
    expect(malformed.find(({ type }) => type === 'tool.call').malformed).toBe('{"re":"\\d [REDACTED]"}');
    expect(deltas(hidden([callInput('run', '{"a":"token \\'), abort()], ['token'])).join('')).toBe(
      '{"a":"[REDACTED] \\',
    );
  });
});

describe('everywhere else', () => {
  const word = 'hunter2-token';
  const halves = [word.slice(0, 5), word.slice(5)];
  const nested = { [word]: [`a ${word}`] };
  const moves = [
    user(word),
    think(...halves),
    say(...halves),
    callInput('run', `{"k":"${halves[0]}`, `${halves[1]}"}`),
    call('run'),
    emit({ type: 'approval.request', id: 'ask', call: 'call-1', description: word }),
    emit({ type: 'approval.decision', id: 'ask', call: 'call-1', verdict: 'allow', reason: word, args: nested }),
    ...halves.map((half) => progress(half)),
    emit({ type: 'run.start', agent: word, session: word }),
    call('ask'),
    subagent(word, say(...halves)),
    result(word, { data: nested, details: nested }),
    emit({ type: 'state', name: 'board', value: nested }),
    emit({ type: 'custom', name: word, data: nested }),
    emit({ type: 'plan', text: word, items: [{ text: word, status: 'done' }] }),
    emit({ type: 'source', url: `https://example.com/?key=${word}`, title: word }),
    emit({ type: 'notice', level: 'warn', text: word }),
    fail(word, word),
  ];

  it.each(writable)('leaves no secret in $id, from run events or from that dialect', (dialect) => {
    const written = encoded(dialect, script(...moves)).map((event) => ({ ...event, vendorField: word }));
    expect(JSON.stringify(written)).toContain(word);
    for (const events of [script(...moves), decoded(dialect, written)]) {
      const output = encoded(dialect, through(events, redact([word])));
      expect(violations(dialect, output)).toEqual([]);
      expect(JSON.stringify(output)).not.toMatch(/hunte|r2-token/);
    }
  });

  it('drops native events and the signatures of what it changed, and reports both', () => {
    const codes = [];
    const sign = (id) => emit({ type: 'signature', of: 'reasoning', id, signature: `signed ${id}` });
    const native = emit({ type: 'native', dialect: 'pi', event: { type: 'ping' } });
    const calls = [call('a', { word }, { signature: 'signed a' }), call('b', {}, { signature: 'signed b' })];
    const events = hidden(
      [think(word), sign('part-1'), say('Hi'), think('Hm'), sign('part-3'), native, ...calls],
      [word],
      {
        onDiagnostic: ({ code }) => codes.push(code),
      },
    );
    expect(events.flatMap(({ signature }) => signature ?? [])).toEqual(['signed part-3', 'signed b']);
    expect(codes).toEqual(['reasoning-signatures', 'native', 'call-signatures']);
  });

  it('leaves ids, fixed words and images alone', () => {
    const image = { type: 'image', data: 'callcall', mimeType: 'image/png' };
    const events = script(call('read'), result(undefined, { content: [image] }));
    expect(through(events, redact(['call', 'succeeded', 'tool']))).toEqual(events);
  });
});

it.each([[['']], [[undefined]], [[/x/]], [[{ pattern: /x/ }]], ['token']])(
  'refuses %j, which would hide nothing',
  (secrets) => {
    expect(() => redact(secrets)).toThrow(TypeError);
  },
);

itHasManners(() => redact(['a b']));
itKeepsRunsWellFormed(() => redact(['OKa', 'ab', { pattern: /\s"/, maxLength: 2 }]));
