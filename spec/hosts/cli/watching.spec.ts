import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { cueing } from '../../../hosts/cli/playback.js';
import { Progress } from '../../../hosts/cli/progress.js';
import { call, fail, result, say, script, subagent, think, usage, user } from '../../../hosts/testing/index.js';
import { agUi, arcturn, pi } from '../../../lib/dialects/index.js';
import { readEvents } from '../../../lib/index.js';
import { jsonLines, useCli } from '../../support/cli.js';
import { collect, summaryOf, writable } from '../../support/run.js';
import { clients } from '../http/support.js';

const cli = useCli();
const moves = [
  user('Look'),
  think('Hm.'),
  call('ls', { path: 'a' }),
  subagent('scout', say('One\nTwo')),
  result('ls a: ok'),
  say('Found ', 'it.'),
  usage(1200, 8),
];
const sample = cli.write('run.jsonl', jsonLines(script(agUi, ...moves)));
const summaryIn = (dialect, output) => summaryOf(dialect, collect(readEvents(output)));
const saying = (...texts) => jsonLines(texts.map((text) => ({ kind: 'text', text })));
const env = (variables) => ({ env: { PATH: process.env.PATH, ...variables } });

describe('show', () => {
  it('prints tools, sub-agents, usage and the outcome', () => {
    expect(cli.run(['show', sample], env()).stdout.split('\n')).toEqual([
      '> Look',
      '~ Hm.',
      '→ ls {"path":"a"}',
      '│ sub-agent scout (scout)',
      '│ One',
      '│ Two',
      '│ ■ completed',
      '← ls succeeded: ls a: ok',
      'Found it.',
      '■ completed · 1,200 tokens in, 8 out',
      '',
    ]);
  });

  it('prints a delta as it arrives, a split character whole, and a cut as one', async () => {
    const child = cli.start(['show'], env());
    child.stdin.write(saying('Hi \ud83d'));
    expect(String(await once(child.stdout, 'data'))).toBe('Hi ');
    child.stdin.end(saying('\udc4b'));
    expect(await text(child.stdout)).toMatch(/^👋\n■ truncated/);
  });

  it('lets nothing in a stream drive the terminal', () => {
    const wild = '\x1b]0;title\x07\x9b2J\r\b\u202e';
    const input = jsonLines(
      script(
        arcturn,
        user(wild),
        think(wild),
        call(wild, { wild }),
        subagent(wild, say(wild)),
        result(wild),
        say(wild),
        fail(wild),
      ),
    );
    const { stdout } = cli.run(['show'], { input, ...env() });
    expect(stdout).toContain('\\u001b]0;title');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  });

  it('uses colour unless NO_COLOR is set', () => {
    const isColoured = (variables) => cli.run(['show', sample], env(variables)).stdout.includes('\x1b[');
    expect([isColoured({ FORCE_COLOR: '1' }), isColoured({ FORCE_COLOR: '1', NO_COLOR: '1' })]).toEqual([true, false]);
  });
});

describe('record and replay', () => {
  it('give what convert gives, and every command reads the recording', () => {
    expect(cli.run(['record', sample, '--out', 'kept.jsonl']).status).toBe(0);
    const direct = cli.run(['convert', sample, '--to', 'ai-sdk']).stdout;
    expect(cli.run(['replay', 'kept.jsonl', '--to', 'ai-sdk', '--speed', 'Infinity']).stdout).toBe(direct);
    expect(cli.run(['convert', 'kept.jsonl', '--to', 'ai-sdk']).stdout).toBe(direct);
    for (const name of ['summary', 'show'])
      expect(cli.run([name, 'kept.jsonl']).stdout).toBe(cli.run([name, sample]).stdout);
    expect(cli.run(['check', 'kept.jsonl']).stdout).toBe('kept.jsonl is valid recording\n');
  });

  it('keep all that was read before a fault, and do not end it as a success', () => {
    expect(cli.run(['record', '--out', 'bad.jsonl'], { input: saying('Hi', 7) }).status).toBe(1);
    const { stdout } = cli.run(['replay', 'bad.jsonl', '--to', 'pi']);
    expect(summaryIn(pi, stdout)).toMatchObject({ text: 'Hi', outcome: 'error' });
  });

  it('leave an earlier recording alone when the input is no stream', () => {
    cli.write('old.jsonl', 'old');
    expect(cli.run(['record', '--out', 'old.jsonl'], { input: 'hello\n' }).status).toBe(1);
    expect(readFileSync(cli.path('old.jsonl'), 'utf8')).toBe('old');
  });

  it('write what is due before they wait', async () => {
    const child = cli.start(['replay', cli.write('slow.jsonl', saying('Hi')), '--to', 'ag-ui', '--speed', '0.0001']);
    onTestFinished(() => void child.kill());
    const first = String(await once(child.stdout, 'data'));
    expect([first.includes('RUN_STARTED'), first.includes('Hi')]).toEqual([true, false]);
  });

  it.each([
    [
      "a recording's times",
      [
        [{ at: 9 }, 100],
        [{}, 300],
        [{}, 300],
      ],
      [0, 100, 0],
    ],
    ["the events' own", [[{ at: 1000 }], [{}], [{ at: 1100 }], [{ at: 5 }]], [0, 10, 40, 0]],
    ['a steady pace', [[{}], [{ type: 'text.end' }]], [10, 0]],
  ])('go by %s, at the speed asked for', (_, events, expected) => {
    const waits = [];
    const cue = cueing(2, ({ waitMs }) => waits.push(waitMs));
    for (const [event, time] of events) cue({ type: 'text.delta', ...event }, time);
    expect(waits).toEqual(expected);
  });
});

describe('replay --serve', () => {
  async function serving(to, file = sample) {
    const child = cli.start(['replay', file, '--to', to, '--serve', '--port', '0', '--speed', '20']);
    onTestFinished(() => void child.kill());
    return /http:\S+/.exec(await once(child.stderr, 'data'))[0];
  }

  it.each(Object.keys(clients))('plays the next run for each prompt of the real %s client', async (to) => {
    const runs = [
      ...script(arcturn, call('ls', { path: 'a' }), result('ls a: ok'), say('One')),
      ...script(arcturn, say('Two')),
    ];
    const client = clients[to]({ url: await serving(to, cli.write('two.jsonl', jsonLines(runs))), fetch });
    for (const prompt of ['a', 'b', 'c']) await client.send(prompt);
    const first = ['call: ls a ran', 'text: One'];
    expect(client.said()).toEqual(['user: a', ...first, 'user: b', 'text: Two', 'user: c', ...first]);
  });

  it('is open to local pages only', async () => {
    const url = `${await serving('ag-ui')}?threadId=t`;
    const answer = async (headers) => {
      const [response] = await once(get(url, { headers }), 'response');
      return [response.resume().statusCode, response.headers['access-control-allow-origin']];
    };
    expect(await answer({ origin: 'http://localhost:5173' })).toEqual([204, 'http://localhost:5173']);
    for (const origin of ['https://site.example', 'http://localhost.site.example', 'null']) {
      expect(await answer({ origin })).toEqual([403, undefined]);
    }
    expect(await answer({ host: 'site.example' })).toEqual([403, undefined]);
  });

  it('names the dialects that it can serve', () => {
    expect(cli.run(['replay', sample, '--to', 'pi', '--serve'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/ag-ui or/),
    });
  });
});

describe('convert', () => {
  it.each(writable.map((dialect) => [dialect.id, dialect]))('--redact keeps split secrets out of %s', (id, dialect) => {
    const input = jsonLines(script(pi, say('Use sk-1', '23 or hunter2.')));
    const { stdout } = cli.run(['convert', '--to', id, '--redact', 'sk-123', '--redact', 'hunter2'], { input });
    expect(summaryIn(dialect, stdout).text).toBe('Use [REDACTED] or [REDACTED].');
    expect(stdout).not.toMatch(/sk-1|hunter2/);
  });

  it('refuses an empty secret', () => {
    expect(cli.run(['convert', sample, '--to', 'pi', '--redact', ''])).toMatchObject({ status: 1, stdout: '' });
  });

  it('shows progress only once a job has lasted, and then clears it', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const written = [];
    const progress = new Progress({ write: (text) => written.push(text) }, { size: 80e6 });
    progress.update(1e6);
    progress.clear();
    vi.advanceTimersByTime(600);
    progress.update(20e6);
    progress.clear();
    expect(written).toEqual(['\r20 of 80 MB (25%)', '\r\x1b[K']);
  });
});

it('check does not call an empty file valid', () => {
  expect(cli.run(['check', '--from', 'pi'])).toMatchObject({ status: 1, stdout: '' });
});

it.each(['show', 'view', 'record', 'replay'])('%s --help has an example', (name) => {
  expect(cli.run([name, '--help']).stdout).toContain(`Example:\n  agent-rx ${name} `);
});
