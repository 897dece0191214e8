import { once } from 'node:events';
import { openSync, readFileSync, symlinkSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { arcturn, dialects, inbrowserSession } from '../../../lib/dialects/index.js';
import { readEvents } from '../../../lib/index.js';
import { jsonLines, useCli } from '../../support/cli.js';
import { collect, summaryOf } from '../../support/run.js';

const cli = useCli();
const recording = readFileSync('examples/pi-run.jsonl', 'utf8');
const sample = cli.write('run.jsonl', recording);
const said = 'Let me look that up. High tide in Bergen is at 14:05.';
const summaryIn = (dialect, output) => summaryOf(dialect, collect(readEvents(output)));
const hello = { kind: 'text', text: 'Hello' };
const usage = { kind: 'usage', usage: { promptTokens: 1, outputTokens: 2 } };
const broken = cli.write('broken.jsonl', `${jsonLines([hello])}\n${jsonLines([{ kind: 'text', text: 7 }, usage])}`);

describe('convert', () => {
  it('detects the source, writes the target, and counts the losses on standard error', () => {
    const { status, stdout, stderr } = cli.run(['convert', sample, '--to', 'arcturn']);
    expect(status).toBe(0);
    expect(summaryIn(arcturn, stdout)).toMatchObject({ text: said, outcome: 'completed' });
    expect(stderr).toMatch(/^pi to arcturn: \d+ losses \(.*provider-names 1.*\), 0 repairs\n$/);
  });

  it('reads standard input as Windows saves a file, and writes to --out', () => {
    const input = `\ufeff${recording.replaceAll('\n', '\r\n')}`;
    expect(cli.run(['convert', '--to', 'arcturn', '--out', 'out.jsonl'], { input })).toMatchObject({
      status: 0,
      stdout: '',
    });
    expect(summaryIn(arcturn, readFileSync(cli.path('out.jsonl'))).text).toBe(said);
  });

  it('writes a delta before its input has ended', async () => {
    const child = cli.start(['convert', '--to', 'inbrowser-session']);
    child.stdin.write(jsonLines([hello]));
    expect(String(await once(child.stdout, 'data'))).toContain('Hello');
    child.stdin.end();
    await once(child, 'close');
  });

  it('keeps what it read before a malformed event, ends the run as failed, and names the line', () => {
    const { status, stdout, stderr } = cli.run(['convert', broken, '--to', 'inbrowser-session']);
    expect(status).toBe(1);
    expect(summaryIn(inbrowserSession, stdout)).toMatchObject({ text: 'Hello', outcome: 'error' });
    expect(stderr).toMatch(/^agent-rx: broken.jsonl, line 3: .*"text".*\n$/);
  });

  it('skips it on request, and lists it with --verbose', () => {
    const { status, stderr } = cli.run(['convert', broken, '--to', 'arcturn', '--on-invalid', 'skip', '-v']);
    expect(status).toBe(0);
    expect(stderr).toMatch(/^line 3: loss invalid-event/);
  });

  it('ends quietly when its reader leaves', async () => {
    const child = cli.start([
      'convert',
      cli.write('long.jsonl', jsonLines(Array(50_000).fill(hello))),
      '--to',
      'makaio',
    ]);
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
  });

  it('never overwrites its input, by name, through a link or by redirection', () => {
    symlinkSync(sample, cli.path('link.jsonl'));
    const results = [
      cli.run(['convert', sample, '--to', 'arcturn', '--out', 'link.jsonl']),
      cli.run(['convert', '--to', 'arcturn', '--out', sample], {
        input: undefined,
        stdio: [openSync(cli.path(sample)), 'pipe', 'pipe'],
      }),
      cli.run(['convert', sample, '--to', 'arcturn'], { stdio: ['pipe', openSync(cli.path(sample), 'a'), 'pipe'] }),
    ];
    for (const result of results)
      expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('the same file') });
    expect(readFileSync(cli.path(sample), 'utf8')).toBe(recording);
  });
});

describe('summary', () => {
  it('prints JSON', () => {
    expect(JSON.parse(cli.run(['summary', sample, '--json']).stdout)).toEqual(summaryIn(dialects.pi, recording));
  });

  it('shows a file that is cut in the middle of a line as truncated', () => {
    expect(cli.run(['summary'], { input: recording.slice(0, 3000) }).stdout).toMatch(/^outcome +truncated$/m);
  });

  it('keeps the control characters of a stream from the terminal', () => {
    const { stdout } = cli.run(['summary'], {
      input: jsonLines([{ kind: 'text', text: '\u001b[2J\u009b\rHi' }, usage]),
    });
    expect(stdout).toContain('\\u001b[2J\\u009b\\u000dHi');
  });
});

describe('check', () => {
  it('passes a valid stream', () => {
    expect(cli.run(['check', sample])).toEqual({ status: 0, stdout: 'run.jsonl is valid pi\n', stderr: '' });
  });

  it('names the line, the event and the schema rule', () => {
    const { status, stdout } = cli.run(['check', broken]);
    expect(status).toBe(1);
    expect(stdout).toContain(
      'broken.jsonl, line 3: text breaks the schema: field "text": expected string, received number',
    );
  });

  it('names the line, the event and the order rule', () => {
    const { status, stdout } = cli.run(['check'], { input: recording.split('\n').toSpliced(2, 1).join('\n') });
    expect(status).toBe(1);
    expect(stdout).toContain('line 3: message_start breaks the order: user and assistant messages come inside a turn');
  });
});

it('lists every dialect', () => {
  const rows = cli.run(['dialects']).stdout.trim().split('\n');
  expect(rows.map((row) => row.split(' ')[0])).toEqual(Object.keys(dialects));
});

it.each([
  [['summary', 'absent.jsonl'], '', /cannot read absent.jsonl: no such file/],
  [['summary', '.'], '', /it is a directory/],
  [['summary'], '', /holds no events/],
  [['summary'], 'Dear diary\nToday', /line 1: the record is not JSON/],
  [['summary'], '{"type":"weather"}', /no event of a known dialect/],
  [
    ['summary'],
    '{"kind":"error","message":"Quota"}',
    /could be inbrowser-model, inbrowser-strategy, or inbrowser-session.*--from/,
  ],
  [['summary', sample, '--from', 'makaio'], '', /looks like pi/],
  [['summary', sample, '--from', 'esperanto'], '', /No dialect has that id. Use one of .*arcturn/],
  [['summary', sample, '--limit', 'recordBytes=50'], '', /more than 50 bytes in one record/],
  [['summary', sample, '--limit', 'size=1'], '', /Unknown limit "size"/],
  [['summary', sample, '--jsno'], '', /unknown option '--jsno'/],
  [['convert', sample], '', /--to/],
  [['convert', sample, '--to', 'pi', '--out', 'absent/out.jsonl'], '', /cannot write absent\/out.jsonl/],
  [['translate'], '', /unknown command/],
])('answers %j with input %j in one line', (args, input, cause) => {
  const { status, stderr } = cli.run(args, { input });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^agent-rx: .+\n$/);
  expect(stderr).toMatch(cause);
});
