// Each default limit at its value and just past it, in a process whose heap is capped.
import { expect, it } from 'vitest';
import { defaultLimits } from '../../../lib/index.js';
import { jsonLines, useCli } from '../../support/cli.js';

const cli = useCli();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const started = { type: 'RUN_STARTED', threadId: 't', runId: 'r' };

/** The dialect, and a stream that reaches a given amount. */
const streams = {
  recordBytes: ['inbrowser-model', (bytes) => `{"kind":"text","text":"${'x'.repeat(bytes - 25)}"}\n`],
  jsonDepth: [
    'inbrowser-strategy',
    (depth) => `{"kind":"custom","name":"n","data":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}\n`,
  ],
  subagentDepth: [
    'ag-ui',
    (depth) =>
      jsonLines([
        started,
        ...times(depth, (level) => ({
          type: 'SUBAGENT_STARTED',
          name: 'scout',
          subagentRunId: `s${level + 1}`,
          parentSubagentRunId: level > 0 ? `s${level}` : undefined,
        })),
      ]),
  ],
  open: [
    'ag-ui',
    (count) =>
      jsonLines([
        started,
        ...times(count, (id) => ({ type: 'TOOL_CALL_START', toolCallId: `${id}`, toolCallName: 'ls' })),
      ]),
  ],
  held: [
    'ag-ui',
    (count) =>
      jsonLines([
        started,
        { type: 'TEXT_MESSAGE_START', messageId: 'm' },
        { type: 'SUBAGENT_STARTED', name: 'scout', subagentRunId: 's' },
        ...times(count - 1, () => ({ type: 'CUSTOM', name: 'n', value: 1, subagentRunId: 's' })),
      ]),
  ],
};

it.each(Object.keys(defaultLimits))('%s is reached, and then refused by name', (limit) => {
  const [from, make] = streams[limit];
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const convert = (amount) =>
    cli.run(['convert', '--from', from, '--to', 'inbrowser-session', '--subagents', 'separate', '--out', 'out.jsonl'], {
      input: make(amount),
      env,
    });
  expect(convert(defaultLimits[limit])).toMatchObject({ status: 0 });
  expect(convert(defaultLimits[limit] + 1)).toMatchObject({ status: 1, stderr: expect.stringContaining(limit) });
});
